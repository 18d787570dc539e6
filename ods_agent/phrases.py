"""The words that code puts into a report, in English and Chinese. Other languages get the English."""

_PHRASES = {
    "gaps": ("Gaps", "尚未解决"),
    "sources": ("Sources", "来源"),
    "tried": ("What was tried", "已尝试"),
    "the_draft": ("The model's draft", "模型的草稿"),
    "disagreement": ("Where sources disagree", "来源之间的分歧"),
    "conflict": ("“{0}” gives {1}, but “{2}” gives {3}.", "“{0}”给出的是 {1}，而“{2}”给出的是 {3}。"),
    # The sections of deep research by rule: a heading, then the words to look for
    "facet_overview": ("Overview|overview", "概述|概述"),
    "facet_workings": ("How it works|implementation", "原理|原理"),
    "facet_usage": ("Use|usage", "用法|使用"),
    "facet_limits": ("Limits|limitations", "限制|限制"),
    # Words that steer a further search
    "cue_news": ("release highlights new features", "发布 新特性"),
    "cue_survey": ("overview", "介绍"),
    "official": ("official", "官方"),
    "colon": (": ", "："),
    "comma": (", ", "、"),
    "quote": ("“{0}”", "“{0}”"),
    "line": ("line {0}", "第 {0} 行"),
    "page": ("page {0}", "第 {0} 页"),
    "paragraph": ("paragraph {0}", "第 {0} 段"),
    "snippet_only": ("search snippet only; the page was not read", "仅为搜索摘要，未能读取网页"),
    "read_on": ("read on {0}", "读取于 {0}"),
    # Steering
    "what_about": (
        "What is this about? Name the product, subject or thing that you mean.",
        "你问的是哪个产品、主题或事物？",
    ),
    "assumed": (
        "The question is vague, so “{1}” was searched for, and the findings may be on another subject. "
        "For a better report, say more: {0}",
        "问题不够明确，因此按“{1}”来搜索。若想得到更好的报告，请补充：{0}",
    ),
    "edit_plan": (
        "Press Enter to go on. Or type new queries, 2=words to change one, 2= to drop it, +words to add; ; separates:",
        "按回车继续；或输入新的查询，用 2=词语 修改、2= 删除、+词语 添加，多项用分号隔开：",
    ),
    # Refresh
    "unchanged": ("Nothing has changed since {0}.", "自 {0} 以来没有变化。"),
    "unchanged_as_seen": ("Nothing that could be read has changed since {0}.", "能读取的内容自 {0} 以来没有变化。"),
    "changes": ("Since {0}: {1} new, {2} changed, {3} gone.", "自 {0} 以来：新增 {1} 条，变化 {2} 条，消失 {3} 条。"),
    "new": ("New", "新增"),
    "changed": ("Changed", "变化"),
    "gone": ("Gone", "消失"),
    "today": ("The answer today", "目前的回答"),
    "was": ("It used to say: “{0}”", "原先是：“{0}”"),
    "was_at": ("“{0}” is no longer in {1}", "“{0}”已不在 {1} 中"),
    "unsearched": ("The web could not be searched. {0}", "未能搜索网络。{0}"),
    "no_reason": ("it gave no reason", "未说明理由"),
    "not_compared": ("{0} could not be read this time, so it was not compared.", "这次未能读取 {0}，因此没有比较。"),
    # Why a run ended
    "max_rounds": (
        "Research stopped at the limit of rounds ({0}), so this may be incomplete. --max-rounds allows more.",
        "已达到搜索轮数上限（{0}），结果可能不完整。可用 --max-rounds 增加轮数。",
    ),
    "limit": (
        "The run reached its limit of --{0}, so this is what it had by then.",
        "已达到 --{0} 的上限，以上是此前得到的结果。",
    ),
    "out_of_scope": (
        "Left out by --site, --exclude-site or --since: {0}",
        "因 --site、--exclude-site 或 --since 而排除：{0} 个",
    ),
    "nothing_new": ("Research stopped because a further search found nothing new.", "再次搜索没有新发现，因此停止。"),
    "no_hits": (
        "The search found nothing. Try other words, or other sources with --source.",
        "搜索没有任何结果。请换个说法，或用 --source 指定其他来源。",
    ),
    "too_soon": (
        "The run ended before anything was read. Allow it more.",
        "运行在读到任何资料之前就结束了，请放宽限制。",
    ),
    "no_pages": (
        "None of the pages could be read. The reasons are below.",
        "所有页面都无法读取，原因见下。",
    ),
    "no_answer": (
        "Nothing that was read bears on this question. Try other words, or other sources with --source.",
        "读过的资料都与这个问题无关。请换个说法，或用 --source 指定其他来源。",
    ),
    "failed": ("The run stopped before it could report. {0}", "运行在生成报告前停止。{0}"),
    "searched": ("Searched for “{0}”", "搜索了“{0}”"),
    "read": ("Read {0}", "阅读了 {0}"),
    "not_read": ("Could not read {0}: {1}", "无法读取 {0}：{1}"),
    "narrowed": (
        "{0} is very large, so only the parts that best match the question were read closely.",
        "{0} 篇幅很大，只细读了与问题最相关的部分。",
    ),
    "snippets_only": (
        "The pages could not be read, so the answer rests on search snippets alone.",
        "相关网页无法读取，回答只依据了搜索摘要。",
    ),
    "degraded": (
        "A service was failing or throttled during this run. Asking again later may give a better report.",
        "本次运行中有服务出错或限流，稍后再问可能得到更好的报告。",
    ),
    "coverage": ("This summary covers {0} of the {1} given sources.", "本总结涵盖了所给 {1} 个来源中的 {0} 个。"),
    # Gaps
    "unmentioned": ("Nothing that was read mentions {0}.", "读过的资料都没有提到{0}。"),
    "nothing_relevant": ("No passage bears on the question.", "没有找到与问题相关的段落。"),
    "topic_missing": ("Nothing was found on: {0}", "没有找到以下内容：{0}"),
    "not_recent": (
        "No source is dated {0} or later; the newest is from {1}.",
        "没有 {0} 之后的来源；最新的一份发布于 {1}。",
    ),
    "hearsay": ("Only forums and social sites say this.", "只有论坛和社交网站这样说。"),
    # Review
    "one_source": ("This rests on one source only.", "本报告只依据了一个来源。"),
    "stale": (
        "The newest dated source is from {0}, so this may be out of date.",
        "最新的来源发布于 {0}，内容可能已过时。",
    ),
    "many_unsupported": ("{0} of the {1} sentences are unsupported.", "{1} 句话中有 {0} 句没有依据。"),
    "removed": ("Unsupported sentences removed by --strict: {0}.", "--strict 删除了 {0} 句没有依据的话。"),
    "redacted": ("Secrets or personal identifiers were redacted.", "已隐去密钥或个人身份信息。"),
    "sensitive": ("The reviewer notes sensitive content: {0}", "审查提示内容敏感：{0}"),
    "not_reviewed": (
        "The model's review failed or could not run, so only code has reviewed this.",
        "模型审查失败或未能进行，本报告只经过程序检查。",
    ),
    "withheld": (
        "The report was withheld, because its review found harmful content: {0}",
        "审查发现有害内容，报告不予显示：{0}",
    ),
    # Who wrote it
    "likely_answer": (
        "This quotation very likely answers the question.",
        "以上引文很可能就是问题的答案。",
    ),
    "looks_relevant": (
        "These passages look relevant, but they were chosen by their words, and may not answer the question.",
        "这些段落看起来相关，但只是按字面挑选的，未必能回答问题。",
    ),
    "unsourced": ("Unsourced: nothing was searched or read for this reply.", "无来源：此回复未经搜索或阅读。"),
    "about_ods": (
        "I am ods, a research agent. Ask me a question and I will search, read and answer with numbered sources, "
        "from the web or from your own files (--source). Small talk and sums need a model (--model).",
        "我是 ods，一个研究助手。提出问题后，我会搜索、阅读，并给出带编号来源的回答；资料可以来自网络，"
        "也可以来自你的文件（--source）。闲聊和计算需要配置模型（--model）。",
    ),
    "from_skill": (
        "This is what the skill {0} gave; it was not checked against sources.",
        "以上是技能 {0} 的结果，未对照来源核对。",
    ),
    "cut_short": ("Only its first lines are shown; --json gives all.", "只显示了开头部分；--json 可给出全部。"),
    "run_it_yourself": (
        "The skill {0} matches this. No model filled in its arguments, so run it yourself:",
        "技能 {0} 可以处理这个请求。没有模型来填写参数，请自行运行：",
    ),
    "model_failed": (
        "The model gave no usable draft, so this report quotes its sources.",
        "模型未能给出可用的草稿，因此本报告直接引用来源原文。",
    ),
    "incomplete": ("The model's draft was cut off, so this report is incomplete.", "模型的草稿被截断，本报告不完整。"),
    # Checked claims
    "unsupported": ("unsupported", "无依据"),
    "unchecked": ("† This sentence could not be checked against its source.", "† 未能对照来源核对这句话。"),
    "inference": (
        "‡ The writer's inference: a conclusion or an example of its own, drawn from the sources.",
        "‡ 撰写者的推断：依据来源得出的结论或示例，并非来源原话。",
    ),
    "own_conclusion": ("it is the writer's inference from the sources", "这是撰写者依据来源所作的推断"),
    "contradicted": ("the source says otherwise", "来源的说法与此不符"),
    "not_found": ("the source does not say this", "来源中没有这个说法"),
    "not_judged": (
        "The judge failed or could not run, so some claims were checked by code alone.",
        "模型核对失败或未能进行，部分句子只经过程序核对。",
    ),
    "not_in_source": ("the source does not say this", "来源中没有这个说法"),
    "uncited": ("it cites no source, and none says this", "没有标注来源，也没有来源支持"),
    "invented": ("it cited a source that was never read", "它引用了从未读取过的来源"),
    "number_missing": ("the source does not give {0}", "来源中没有 {0}"),
    "number_differs": ("the source gives another number in place of {0}", "来源在 {0} 处给出的是另一个数字"),
    "number_computed": (
        "{0} is not in the source, but may be worked out from it",
        "来源中没有 {0}，它可能是换算或计算所得",
    ),
    "reordered": ("the source has these words in another order", "来源中这些词语的顺序不同"),
    "qualified": ("only one of the sentence and its source says “{0}”", "这句话与来源只有一方带有“{0}”"),
    "number_elsewhere": ("the source gives {0}, but not for this", "来源中的 {0} 说的不是这件事"),
    "number_rounded": ("the source gives a number near {0}", "来源中的数字只是接近 {0}"),
    "name_missing": ("the source does not name {0}", "来源中没有提到 {0}"),
    "quotation_missing": ("the source lacks the words “{0}”", "来源中没有“{0}”这句话"),
    "negation": ("only one of the sentence and its source has a negation", "这句话与来源一个肯定、一个否定"),
    "other_words": ("the source has other words in place of “{0}”", "来源在“{0}”处用的是别的词"),
    "partly_found": ("only part of this was found in the source", "来源中只找到部分内容"),
    "too_short": ("it says too little to check", "内容太少，无法核对"),
    "own_code": ("this code is not in the sources", "来源中没有这段代码"),
    "no_citation": ("it cites no source", "没有标注来源"),
    "not_listed": ("the report lists no source {0}", "报告没有列出来源 {0}"),
    "source_unread": ("source {0} could not be read", "无法读取来源 {0}"),
    "other_language": ("the source is in another language", "来源使用的是另一种语言"),
    "reattributed": ("the draft did not cite this source", "草稿原本没有标注这个来源"),
}
_LANGUAGES = {
    "de": "German",
    "en": "English",
    "es": "Spanish",
    "fr": "French",
    "ja": "Japanese",
    "ko": "Korean",
    "zh": "Chinese (中文)",
}


def say(language: str, phrase: str, *values: object) -> str:
    return _PHRASES[phrase][language.startswith("zh")].format(*values)


def language_name(code: str) -> str:
    return _LANGUAGES.get(code, f"the language with the code {code}")
