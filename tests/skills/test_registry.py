"""Finding skills, what they require, their context, and the hooks around them."""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from skill_files import all_written, audit_log, calls, write_skill

from ods_agent import Agent, Hook, OdsError
from ods_agent.core.config import load_settings
from ods_agent.skills.discovery import discover
from ods_agent.skills.hooks import Metrics

KEY = "key-0123456789"


def agent(**options):
    return Agent(skills_dir="extra", **options)


def run(name, **arguments):
    return agent().run_skill(name, arguments)


def problems():
    return agent().route("hello").warnings


def test_an_installed_package_offers_skills_and_a_broken_entry_point_is_named(monkeypatch):
    site = write_skill("packaged", file="packaged_skills.py").parent
    info = site / "packaged_skills-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: packaged-skills\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[ods_agent.skills]\nbad = absent_module\ngood = packaged_skills:Made\n")
    monkeypatch.syspath_prepend(site)
    assert Agent().run_skill("packaged", {"text": "hi"}).data == "hi"
    [problem] = Agent().route("hello").warnings
    assert "entry point absent_module" in problem
    del sys.modules["packaged_skills"]


def test_the_first_to_take_a_name_keeps_it_and_the_other_is_reported():
    first, second = write_skill("twin", "return 1", file="a.py"), write_skill("twin", "return 2", file="b.py")
    impostor = write_skill("search")
    twins, built_in = problems()
    assert str(first) in twins and str(second) in twins
    assert str(impostor) in built_in and "built-in" in built_in
    assert run("twin").data == 1
    assert run("search", query="quince").data["hits"]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("class Made(Skill):", "class Made(Skill)", "SyntaxError"),
        ("from pathlib import Path", "import absent_module", "line 1: ModuleNotFoundError"),
        ("from pathlib import Path", "raise SystemExit(3)", "SystemExit"),
        ("input_model = Input", "def __init__(self): raise SystemExit('no luck')", "no luck"),
        ("input_model = Input", "pass", "input_model"),
        ("input_model = Input", "input_model = Input; permission = ('network',)", "Did you mean permissions"),
        ("def run(", "async def run(", "async"),
        ("name = 'broken'", "name = 'two words'", "needs a name"),
        ("'Handle broken.'", "''", "needs a description"),
        ("def run(", "def walk(", "run"),
        ("input_model = Input", "input_model = Input; permissions = 'network'", "permissions"),
    ],
)
def test_a_broken_file_is_reported_with_its_path_and_the_rest_load(old, new, said):
    write_skill("sound")
    path = write_skill("broken")
    path.write_text(path.read_text().replace(old, new))
    [problem] = problems()
    assert str(path) in problem and said in problem
    assert (run("sound").success, run("broken").error) == (True, "not_found")


def test_a_file_may_hold_several_skills_print_and_share_a_modules_name(capsys):
    path = write_skill("one", file="json.py")
    path.write_text(path.read_text() + "\nclass Two(Made):\n    name = 'two'\nprint('loading')\n")
    assert run("one").success and run("two").success
    assert "loading" in capsys.readouterr().out  # a program's streams are its own
    assert hasattr(sys.modules["json"], "loads")


def test_nothing_is_loaded_for_lying_in_the_current_folder(ods):
    trap = "import ods_agent\nopen('loaded.txt', 'w').close()\n"
    Path("skills").mkdir()
    for name in ("skills/trap.py", "trap.py"):
        Path(name).write_text(trap)
    Path("config.toml").write_text('skills_dirs = ["skills"]')
    ods("skill", "list")
    assert not Path("loaded.txt").exists()
    Agent("config.toml")
    assert Path("loaded.txt").exists()


def test_a_folder_that_is_not_there_is_an_error():
    with pytest.raises(OdsError, match="extra is not a folder"):
        agent()


def test_threads_load_and_call_skills_without_mixing_them_up():
    write_skill("inner", "return args.count")
    write_skill("outer", "return context.run_skill('inner', {'count': args.count}).unwrap()")
    with ThreadPoolExecutor(8) as pool:
        agents = list(pool.map(lambda _: agent(), range(4)))
        results = list(pool.map(lambda n: agents[n % 4].run_skill("outer", {"count": n}).data, range(100)))
    assert results == list(range(100))
    assert sorted(entry["arguments"]["count"] for entry in audit_log()) == sorted([*range(100)] * 2)


def test_a_missing_skill_and_a_cycle_are_reported_by_name():
    write_skill("needy", requires_skills=("absent",))
    write_skill("hen", requires_skills=("egg",))
    write_skill("egg", requires_skills=("hen",))
    write_skill("content", requires_skills=("search",))
    assert len(problems()) == 3
    assert "requires the skill absent" in run("needy").message
    assert "egg -> hen -> egg" in run("egg").message
    assert (run("hen").error, run("content").error, calls()) == ("misconfigured", None, ["content"])


def test_an_undeclared_cycle_is_stopped_at_run_time():
    write_skill("ping", "return context.run_skill('pong', {}).unwrap()")
    write_skill("pong", "return context.run_skill('ping', {}).unwrap()")
    assert "ping -> pong -> ping" in run("ping").message


def test_a_skills_own_settings_are_required_defaulted_and_checked(monkeypatch):
    members = {"requires_settings": ("skills.shop.api_key",), "default_settings": {"region": "north", "size": 1}}
    write_skill("shop", "return context.own_settings", **members)
    assert "ODS_SKILLS__SHOP__API_KEY" in run("shop").message
    monkeypatch.setenv("ODS_SKILLS__SHOP__API_KEY", KEY)
    monkeypatch.setenv("ODS_SKILLS__SHOP__REGION", "south")
    assert run("shop").data == {"region": "south", "size": 1, "api_key": "[redacted]"}
    monkeypatch.setenv("ODS_SKILLS__SHOP__REGOIN", "east")
    assert "Did you mean skills.shop.region?" in run("shop").message


def test_the_context_offers_settings_http_and_the_model(web, model):
    body = "return [context.settings.model.name, context.http.get_json(args.text), context.model.ask('Hi')]"
    write_skill("reach", body)
    assert run("reach", text=web.route("/n", {"n": 1})).data == ["scripted", {"n": 1}, "Hello from the model."]
    assert agent(no_model=True).run_skill("reach", {"text": web.url + "/n"}).error == "misconfigured"


def test_only_a_skill_that_declares_it_is_told_the_question(model):
    write_skill("curious", "return [context.question, list(context.evidence)]", needs_context=True)
    write_skill("nosy", "return context.question")
    model.queue({"skill": "curious"}, kind="SkillReply")
    assert agent().ask("curious").data == ["curious", []]
    assert (run("curious").data, run("nosy").error) == ([None, []], "denied")


class Watch(Hook):
    def __init__(self):
        self.seen = []

    def before(self, call):
        self.seen.append(f"before {call.skill.name}")
        if call.arguments.get("text") == "refuse":
            raise OdsError("denied", "Not now.")

    def after(self, call, envelope):
        self.seen.append(f"after {call.skill.name}: {envelope.error}")


def test_hooks_surround_every_call_and_may_refuse_one():
    write_skill("inner")
    write_skill("outer", "return context.run_skill('inner', {'text': 'refuse'}).message")
    watch = Watch()
    assert agent(hooks=[watch]).run_skill("outer").data == "Not now."
    assert watch.seen == ["before outer", "before inner", "after inner: denied", "after outer: None"]
    assert calls() == ["outer"]


@pytest.mark.parametrize(("broken", "ran"), [("before", False), ("after", True)])
def test_a_broken_hook_stops_a_call_but_never_loses_a_result(broken, ran):
    write_skill("echo")
    hook = type("Broken", (Hook,), {broken: lambda *_: 1 / 0})()
    assert agent(hooks=[hook]).run_skill("echo").success is ran
    assert (bool(calls()), audit_log()[0]["success"]) == (ran, ran)


@pytest.mark.parametrize(
    ("key", "value"), [("network", "deny"), ("read_files", "deny"), ("side_effects", "deny"), ("deny_skills", "bold")]
)
def test_settings_deny_what_a_skill_declares(monkeypatch, key, value):
    write_skill("bold", permissions=("network", "read_files", "side_effects"))
    write_skill("meek")
    assert run("bold").success
    monkeypatch.setenv(f"ODS_PERMISSIONS__{key.upper()}", value)
    refused = run("bold")
    assert (refused.error, run("meek").error, calls()) == ("denied", None, ["bold", "meek"])
    assert f"permissions.{key}" in refused.message


def test_a_denied_network_also_holds_for_a_skill_that_did_not_declare_it(monkeypatch, web):
    write_skill("quiet", "return context.http.get_json(args.text)")
    monkeypatch.setenv("ODS_PERMISSIONS__NETWORK", "deny")
    assert (run("quiet", text=web.url).error, web.requests) == ("denied", [])


def test_the_audit_log_has_every_call_and_its_traceback_but_no_secret(monkeypatch):
    monkeypatch.setenv("ODS_MODEL__API_KEY", KEY)
    write_skill("leaky", "raise ValueError(f'{args.text} {args.password}')")
    envelope = run("leaky", text=f"use {KEY}", password="open-sesame")
    [entry] = audit_log()
    assert (entry["skill"], entry["caller"], entry["error"]) == ("leaky", "user", "internal")
    assert entry["arguments"] == {"text": "use [redacted]", "password": "[redacted]"}
    assert "leaky.py" in entry["traceback"]
    assert not [secret for secret in (KEY, "open-sesame") if secret in all_written() + envelope.message]


def test_metrics_count_calls_and_successes():
    write_skill("invert", "return 1 / args.count")
    for count in range(4):
        run("invert", count=count)
    [stats] = Metrics().stats()
    assert (stats.skill, stats.calls, stats.success_rate) == ("invert", 4, 0.75)
    assert 0 < stats.p50_seconds <= stats.p99_seconds


def test_no_built_in_has_side_effects_or_is_offered_to_a_model():
    skills, _ = discover(load_settings())
    assert {"search", "fetch_page", "read_file"} <= {skill.name for skill in skills}
    assert [skill.name for skill in skills if skill.routable or "side_effects" in skill.permissions] == []


def test_no_built_in_reads_a_file_that_was_not_given(web):
    Path("given").mkdir()
    Path("given/open.txt").write_text("Open to all.")
    private = Path("private.txt").resolve()
    private.write_text("For nobody.")
    reader = Agent(source="given")
    for path in (str(private), "given/../private.txt"):
        assert reader.run_skill("read_file", {"path": path}).error == "denied"
    assert reader.run_skill("fetch_page", {"url": private.as_uri()}).error == "invalid_input"
    detour = web.route("/detour", status=302, headers={"Location": private.as_uri()})
    assert reader.run_skill("fetch_page", {"url": detour}).error == "denied"


def test_a_denied_skill_whose_name_is_misspelt_is_reported(monkeypatch):
    write_skill("send_mail")
    monkeypatch.setenv("ODS_PERMISSIONS__DENY_SKILLS", "send_mial,unrelated")
    [problem] = problems()
    assert "send_mial" in problem and "send_mail" in problem
