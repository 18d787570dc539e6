"""The page's own words, in English and Chinese. Those that a Markdown report has too are in `phrases`."""

_LABELS = {
    "report": ("Report", "报告"),
    "timeline": ("How it was researched", "研究过程"),
    "also_read": ("Also read, but not cited ({0})", "读过但未引用（{0}）"),
    "hint": ("Select a number to see the passage behind it.", "点击编号可查看所依据的原文。"),
    "open_all": ("Show all passages", "展开全部原文"),
    "citation": ("Passage in source {0}", "来源 {0} 的原文"),
    "open_source": ("Open at this spot", "在来源中打开"),
    "no_passage": ("No matching passage is on record.", "记录中没有对应的原文。"),
    "no_report": ("This run has not written a report.", "这次运行还没有生成报告。"),
    "guarded": (
        "The review held something back, so the steps are shown without their words.",
        "审查隐去了部分内容，因此各步骤不显示文字。",
    ),
    "footer": (
        "Made by ods {0}, run {1}. Matching words show where a sentence came from, not that it is true.",
        "由 ods {0} 生成，运行编号 {1}。词语吻合只说明句子的出处，并不证明它正确。",
    ),
    # Verdicts
    "quoted": ("Word for word", "逐字引用"),
    "matches": ("Words match", "词语吻合"),
    "unchecked": ("Not checked", "未能核对"),
    "unsupported": ("Unsupported", "无依据"),
    "also_cited": ("Also cited", "同时引用"),
    "count_unsupported": ("{0} of {1} sentences unsupported", "{1} 句中有 {0} 句无依据"),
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


def label(language: str, name: str, *values: object) -> str:
    """A name without a label, such as that of a user's skill, stands for itself."""
    return _LABELS[name][language.startswith("zh")].format(*values) if name in _LABELS else name
