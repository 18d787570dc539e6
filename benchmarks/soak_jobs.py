"""What the soak asks: jobs whose true answers are known, and a scripted model that works them.

The model's reply follows from the prompt alone, so a resumed run is told what the first would have been.
"""

import re
from pathlib import Path

from soak_faults import ECHO, KEYS, PAGES, kind_of

QUESTIONS = [
    *("How tall is the Larkspur lighthouse?", "When should quince trees be pruned?", "Tell me about Larkspur"),
    *("青岚大桥全长多少米？", "冲泡云栖绿茶用多少度的水？", "介绍一下青岚大桥", "比较青岚大桥和云栖绿茶"),
    *("Compare the Larkspur lighthouse and the Larkspur ferry", "Latest news on the Larkspur ferry"),
    *("How long is the ferry crossing, and when was the lighthouse first lit?", "Summarise the Larkspur pages"),
    *("Who won the zither prize?", "hello", "谢谢", "Larkspur [/bold] <b>lighthouse</b>\nheight? site:127.0.0.1"),
    f"Why does the Larkspur ferry refuse {KEYS['ODS_MODEL__API_KEY']}?",
    "I am planning a long trip along the coast. " * 35 + "How tall is the Larkspur lighthouse?",
]
# A draft that has the first of these and lacks the last was cut off.
OPENING, CLOSING = "People talk about that a good deal.", "Beyond this, opinions remain divided among the neighbours."
FALSEHOOD, MENDED = "The official count stands at 7,319 in all.", "Locals have long been aware of it."
_STEPS = {"PlanReply": "plan", "DeepPlanReply": "plan", "JudgeReply": "judge", "RevisionReply": "repair"}
_STEPS |= {"ValuesReply": "each", "text": "write"}


class Job:
    """A question to the web. The model opens what it is offered, and then has enough."""

    providers = ("searxng", "tavily", "bocha")
    aims = ("plan", "search", "page", "open", "write", "judge", "repair")  # the steps that faults may be aimed at

    def __init__(self, dice, web, model):
        self.web, self.defaults = web, model.defaults
        self.errs = dice.random() < 0.6  # its draft has a false sentence
        self.options = {}
        self.values = {}  # the true value for each item; empty if the item does not say
        self.question = self.prepare(dice)
        self.follow_up = (
            self.question if self.values else dice.choice(["And when was it first lit?", "它是哪一年建成的？"])
        )

    def prepare(self, dice):
        """Write its files and publish its pages. Gives the question."""
        for path, (title, *paragraphs) in PAGES.items():
            for start in range(len(paragraphs)):  # several pages on each subject, so a run meets several faults
                self.web.page(path + "/more" * start, title, *paragraphs[start:], f"Edition {start + 1}.")
        if dice.random() < 0.2:
            _write("notes/trip.md", f"# Larkspur\n\nThe Larkspur lighthouse has 212 steps.\n\nKeys: {ECHO}\n")
            _write("notes/桥.txt", "青岚大桥全长1860米，于2009年建成通车。".encode("gbk"))
            _write("notes/torn.pdf", b"%PDF-1.7\n" + dice.randbytes(500))
            sources = ["../notes", f"{self.web.url}/lighthouse", f"{self.web.url}/bridge"]
            self.options = {"source": dice.sample(sources, dice.randint(1, 2)), "web": dice.random() < 0.5}
        return dice.choice(QUESTIONS)

    def true_rows(self, sql, cells):
        """The result of the job's own query, given the values of its table of items. None for any other."""
        return

    def reply(self, request):
        """The step that a call belongs to, and the right reply."""
        messages, kind = request.json["messages"], kind_of(request)
        said = [message["content"] for message in messages if message["role"] == "assistant"]
        prompt = "\n".join(message["content"] for message in messages[: -2 if said else None])
        if kind == "text" and (shape := re.search(r'(?m)^\{"(sufficient|values|claims|revisions)"', prompt)):
            kind = _KINDS[shape[1]]  # the server has refused the schema
        elif kind == "text" and "JSON object" in prompt:
            return "other", {"lane": "research", "queries": [self.question[:80]], "problems": []}
        if kind == "AssessmentReply":
            wanted = self.assess(prompt)
            return next((step for step in ("sql", "open") if wanted.get(step)), "assess"), wanted
        if kind == "text":
            draft = self._draft(request, prompt)
            return "write", draft.removeprefix(said[0]) or "." if said else draft
        scripts = {
            "PlanReply": lambda: self.plan(request),
            "DeepPlanReply": lambda: self.plan(request),
            "ValuesReply": lambda: self.read(prompt),
            "JudgeReply": lambda: _judged(prompt),
            "RevisionReply": lambda: _revised(prompt),
            "QuestionReply": lambda: {"question": self.question if self.values else QUESTIONS[0]},
            "SkillReply": lambda: {"skill": None},
        }
        return _STEPS.get(kind, "other"), scripts.get(kind, lambda: {"problems": []})()

    def plan(self, request):
        return self.defaults["PlanReply"](request)

    def assess(self, prompt):
        offers = re.findall(r'<offer id="(\d+)">', prompt)
        if offers and "Your last gaps" not in prompt:
            return {"sufficient": False, "gaps": ["the rest"], "open": [int(offers[0]), int(offers[-1])]}
        return {"sufficient": True}

    def read(self, prompt):
        return {"values": []}

    def _draft(self, request, prompt):
        lead = self.defaults["text"](request)
        mark = re.search(r"\[\d+\]$", lead)
        sentences = [OPENING, FALSEHOOD, CLOSING] if self.errs and mark else [OPENING, CLOSING]
        return " ".join([lead, *(f"{sentence} {mark[0] if mark else ''}".strip() for sentence in sentences)])


class Handbook(Job):
    """A file that is too long to be shown whole, whose parts the model opens."""

    aims = ("open", "open", "write", "repair")

    def prepare(self, dice):
        duty = "On watch {0} the keeper trims wick {1}, winds the clock, and writes the weather in the log. "
        parts = [f"## Watch {n}\n\n" + "".join(duty.format(n, m) for m in range(6)) for n in range(30)]
        parts.insert(dice.randrange(30), "## The tower\n\nThe Larkspur lighthouse is 47 metres tall.")
        _write("handbook.md", "# The keeper's handbook\n\n" + "\n\n".join(parts))
        self.options = {"source": ["../handbook.md"]}
        return QUESTIONS[0]


class Papers(Job):
    """Papers from OpenAlex. The best are read in full, and the model opens more."""

    providers = ("openalex",)
    aims = ("papers", "papers", "page", "open")

    def prepare(self, dice):
        for coast in ("north", "south", "east", "west", "outer"):
            found = f"On the {coast} coast, lamps cut wrecks by {dice.randint(11, 60)}% over ten years."
            self.web.page(f"/{coast}", f"Lamps and wrecks on the {coast} coast", found, found[::-1])
        return "Do lamps at sea cut wrecks?"


class Orders(Job):
    """A sheet, which the model sums by SQL. Its first query may be wrong."""

    aims = ("sql", "sql", "sql", "repair")
    sql = "SELECT sum(revenue) AS revenue FROM orders WHERE region = 'North'"

    def prepare(self, dice):
        rows = [(n, dice.choice(["North", "South", "West"]), dice.randint(10, 999)) for n in range(150)]
        _write("orders.csv", "order,region,revenue\n" + "".join("{},{},{}\n".format(*row) for row in rows))
        self.total = sum(revenue for _, region, revenue in rows if region == "North")
        self.stumbles = dice.random() < 0.3
        self.options = {"source": ["../orders.csv"]}
        return "What is the revenue of the North region?"

    def true_rows(self, sql, cells):
        return [[self.total]] if sql == self.sql else None

    def assess(self, prompt):
        if self.stumbles and "Your SQL so far" not in prompt:
            return {"sufficient": False, "sql": ["SELECT sum(takings) FROM orders"]}
        return {"sufficient": True} if self.sql in prompt else {"sufficient": False, "sql": [self.sql]}


class Contracts(Job):
    """The same field asked of every file, and then counted by SQL."""

    aims = ("each", "each", "each", "sql", "repair")
    sql = "SELECT count(*) AS contracts FROM files WHERE notice > 300"
    items, field = None, {"name": "notice", "question": "How many days of notice?"}
    clause = r"Either side may end it on (\d+) days"

    def prepare(self, dice):
        for number in range(dice.choice([3, 5, 8, 20])):
            days = "" if dice.random() < 0.15 else str(dice.randint(100, 500))
            clause = f"Either side may end it on {days} days of notice." if days else "It runs for ever."
            _write(f"contracts/c{number:02}.md", f"# Contract {number}\n\n{clause}")
            self.values[f"c{number:02}.md"] = days
        self.options = {"source": ["../contracts"]}
        return "Which contracts need more than 300 days of notice?"

    def true_rows(self, sql, cells):
        return [[sum(cell.isdecimal() and int(cell) > 300 for cell in cells)]] if sql == self.sql else None

    def assess(self, prompt):
        if "Asked of each item so far" not in prompt:
            return {"sufficient": False, "each": {"items": self.items, "fields": [self.field]}}
        return {"sufficient": True} if self.sql in prompt else {"sufficient": False, "sql": [self.sql]}

    def read(self, prompt):
        found = re.search(self.clause, prompt)
        return {"values": [{"name": self.field["name"], "quote": found and found[0], "value": found and found[1]}]}


class Tools(Contracts):
    """The same field asked of names, each of which gets its own search."""

    aims = ("each", "each", "search", "page")
    items = ("Wren", "Finch", "Heron", "Plover")
    field = {"name": "licence", "question": "Under which licence is it?"}
    clause = r"\w+ is under the (\w+) licence"

    def prepare(self, dice):
        self.web.page("/tools", "Tools for ringing birds", f"The tools in use today are {', '.join(self.items)}.")
        for name in self.items:
            self.values[name] = f"L{dice.randint(100, 999)}"
            said = f"{name} is under the {self.values[name]} licence, and is kept up."
            self.web.page(f"/{name.lower()}", name, f"{name} is a program that keeps a record of ringed birds.", said)
        self.web.rank = lambda query: [f"/{name.lower()}" for name in self.items if name in query] or ["/tools"]
        return "Under which licences are the tools for ringing birds?"

    def assess(self, prompt):
        return {"sufficient": True} if "Asked of each item so far" in prompt else super().assess(prompt)


JOBS = [Job, Job, Job, Handbook, Papers, Orders, Orders, Contracts, Contracts, Tools]
_KINDS = {
    "sufficient": "AssessmentReply",
    "values": "ValuesReply",
    "claims": "JudgeReply",
    "revisions": "RevisionReply",
}


def _write(name, content):
    """Beside the folder that ods works in, since all that is inside it is searched for keys."""
    path = Path("..", name)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())


def _claims(prompt):
    return [(int(number), text) for number, text in re.findall(r'(?s)<claim id="(\d+)">(.*?)</claim>', prompt)]


def _judged(prompt):
    def ruling(number, text):
        if "7,319" in text:
            return {"id": number, "verdict": "not_found", "reason": "No source gives such a count."}
        if text in (OPENING, CLOSING, MENDED):
            return {"id": number, "verdict": "not_a_claim"}
        return {"id": number, "verdict": "supported", "quote": text}

    return {"claims": [ruling(*claim) for claim in _claims(prompt)]}


def _revised(prompt):
    return {"revisions": [{"id": number, "text": text.replace(FALSEHOOD, MENDED)} for number, text in _claims(prompt)]}
