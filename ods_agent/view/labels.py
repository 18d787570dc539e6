"""The page's own words, in English and Chinese. Those that a Markdown report has too are in `phrases`."""

from ods_agent.runs.timeline import Entry
from ods_agent.view.sharing import scrubbed

_LABELS = {
    "report": ("Report", "报告"),
    "timeline": ("How it was researched", "研究过程"),
    "also_read": ("Also read, but not cited ({0})", "读过但未引用（{0}）"),
    "hint": ("Select a number to see the passage behind it.", "点击编号可查看所依据的原文。"),
    "open_all": ("Show all passages", "展开全部原文"),
    "citation": ("Passage in source {0}", "来源 {0} 的原文"),
    "open_source": ("Open at this spot", "在来源中打开"),
    "close": ("Close", "关闭"),
    "no_passage": ("No passage is on record.", "记录中没有对应的原文。"),
    "not_located": (
        "The check could not find the place. This is from what the writer was given of this source.",
        "核对时未能找到具体位置。以下是撰写者读到的该来源的内容。",
    ),
    "details": ("Details", "原始信息（英文）"),
    "no_report": ("This run has not written a report.", "这次运行还没有生成报告。"),
    "guarded": (
        "The review held something back, so the steps are shown without their words.",
        "审查隐去了部分内容，因此各步骤不显示文字。",
    ),
    "footer": (
        "Made by ods {0}, run {1}. A check shows that a source says it, not that it is true.",
        "由 ods {0} 生成，运行编号 {1}。核对只说明来源这样说，并不证明它正确。",
    ),
    # Verdicts
    "quoted": ("Word for word", "逐字引用"),
    "matches": ("Confirmed", "已核对"),
    "unchecked": ("Not checked", "未能核对"),
    "inference": ("Writer's inference", "撰写者的推断"),
    "unsupported": ("Unsupported", "无依据"),
    "also_cited": ("Also cited", "同时引用"),
    "means_quoted": ("The source has these very words.", "来源中有一字不差的原文。"),
    "means_matches": ("Code found its words and numbers in this passage.", "程序在这段原文中找到了相同的词语和数字。"),
    "means_judged": (
        "A model judged that this passage supports it, and code found the model's quotation here.",
        "模型判定这段原文支持这句话，程序也在原文中找到了模型的引文。",
    ),
    "means_unchecked": ("Neither confirmed nor refuted. Read the passage.", "既未证实，也未证伪，请对照原文。"),
    "means_inference": ("The writer's own conclusion or example.", "这是撰写者自己的结论或示例。"),
    "means_unsupported": ("The source lacks this, or says otherwise.", "来源中没有这个说法，或与此不符。"),
    "count_confirmed": ("{0} confirmed", "{0} 句已核对"),
    "count_unchecked": ("{0} unchecked", "{0} 句未能核对"),
    "count_unsupported": ("{0} unsupported", "{0} 句无依据"),
    "mostly_unchecked": (
        "Most claims here are unchecked. Read their passages before you rely on them.",
        "多数句子未能核对，采信之前请先对照原文。",
    ),
    # A run's status
    "answered": ("Answered", "已回答"),
    "partial": ("Partly answered", "部分回答"),
    "no_evidence": ("No evidence", "没有证据"),
    "withheld": ("Withheld", "不予显示"),
    "failed": ("Failed", "失败"),
    "running": ("Running", "运行中"),
    "interrupted": ("Interrupted", "已中断"),
    # States
    "task_parse": ("Plan", "规划"),
    "search": ("Search", "搜索"),
    "fetch_detail": ("Read", "阅读"),
    "need_more_check": ("Is it enough?", "是否足够"),
    # Steps
    "search_files": ("Search files", "搜索文件"),
    "list_files": ("List files", "列出文件"),
    "fetch_page": ("Read page", "读取网页"),
    "read_file": ("Read file", "读取文件"),
    "plan": ("Choose a route", "选择路线"),
    "choose_pages": ("Choose pages", "挑选页面"),
    "keep_passages": ("Keep passages", "筛选段落"),
    "assess": ("Weigh the evidence", "评估证据"),
    "write_report": ("Write and check", "撰写并核对"),
    "reply": ("Reply", "回复"),
    "review": ("Review", "审查"),
    "understand": ("Read the follow-up", "理解追问"),
    "compare": ("Compare with the earlier run", "与上次比较"),
    "recall": ("Recall", "查找记忆"),
    "recover": ("Handle the failure", "处理失败"),
    "replan": ("Choose again", "重新选择"),
    "model_call": ("Model call", "调用模型"),
    "by_rule": ("by rule", "规则决定"),
    "by_model": ("by the model", "模型决定"),
    "by_fallback": ("by rule, as the model failed", "模型失败，改由规则决定"),
    "unfinished": ("Never finished", "未完成"),
    "damaged": ("Record damaged", "记录已损坏"),
    "unread": ("{0} never read", "{0} 个未读"),
    "seconds": ("{0:.2f} s", "{0:.2f} 秒"),
    "total_seconds": ("{0:.1f} s", "{0:.1f} 秒"),
    "tokens": ("{0:,} tokens in, {1:,} out", "输入 {0:,}、输出 {1:,} 个词元"),
    "no_model": ("No model", "未使用模型"),
}
# A step's own summary is English. These say the same from its facts.
_IN_CHINESE = {
    "search": "找到 {count} 条结果",
    "search_files": "找到 {count} 个文件",
    "fetch_page": "{title}（{count:,} 个字符）",
    "read_file": "{title}（{count:,} 个字符）",
    "choose_pages": "选出 {count} 个页面",
    "keep_passages": "保留 {count} 段原文",
}
_LANES = {
    "research": "搜索并研究",
    "direct": "直接回复",
    "summarize": "总结给定资料",
    "skill": "调用技能",
    "clarify": "请求澄清",
}
_ERRORS = {
    "denied": "被设置禁止",
    "not_found": "不存在",
    "bad_key": "密钥无效",
    "no_credit": "余额不足",
    "throttled": "请求过于频繁，被限流",
    "timeout": "超时",
    "unreachable": "无法连接",
    "unavailable": "服务出错",
    "blocked": "被对方拒绝",
    "too_large": "内容过大",
    "unreadable": "内容无法解析",
    "over_budget": "超出限额",
}


def summary_of(language: str, step: Entry) -> str:
    facts = step.facts
    if not language.startswith("zh") or not step.summary:
        return step.summary
    if step.error:
        return _ERRORS.get(step.error, "出错")
    if step.name in _IN_CHINESE and facts:
        return scrubbed(_IN_CHINESE[step.name].format(**facts))
    if "sufficient" in facts:
        return "证据已足够" if facts["sufficient"] else scrubbed("；".join(facts["gaps"])) or "还需继续查找"
    if "risks" in facts:
        return " ".join(facts["risks"]) or "未发现风险"
    return _LANES.get(facts.get("lane", ""), "")


def label(language: str, name: str, *values: object) -> str:
    """A name without a label, such as that of a user's skill, stands for itself."""
    return _LABELS[name][language.startswith("zh")].format(*values) if name in _LABELS else name
