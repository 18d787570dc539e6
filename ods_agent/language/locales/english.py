"""English. Whatever another language's file leaves out is taken from here."""

CODE, NAME, REGION = "en", "English", "us-en"

# What code writes into a report.
PHRASES = {
    "gaps": "Gaps",
    "papers": "Papers",
    "sources": "Sources",
    "tried": "What was tried",
    "disagreement": "Where sources disagree",
    # The sections of deep research by rule: a heading, then the words to look for
    "overview": "Overview",
    "facet_workings": "How it works|implementation",
    "facet_usage": "Use|usage",
    "facet_limits": "Limits|limitations",
    # Words that steer a further search
    "cue_news": "release highlights new features",
    "cue_survey": "overview",
    "official": "official",
    "colon": ": ",
    "comma": ", ",
    "semicolon": "; ",
    "quote": "“{0}”",
    "partly_read": "Part of {0} was not read. {1}",
    "skipped": "Skipped {0}: {1}.",
    "one_file": "1 file",
    "many_files": "{0:,} files",
    "one_folder": "1 folder",
    "many_folders": "{0:,} folders",
    "and": " and ",
    "skipped_excluded": "{0:,} by --include or --exclude",
    "skipped_format": "{0:,} in a format that ods does not read",
    "skipped_hidden": "{0:,} hidden",
    "skipped_ignored": "{0:,} listed in .gitignore",
    "skipped_in_part": "{0:,} only in part (see the warnings)",
    "skipped_link": "{0:,} behind a symbolic link",
    "skipped_own": "{0:,} written by ods",
    "skipped_secret": "{0:,} that may hold secrets",
    "skipped_unreadable": "{0:,} unreadable (see the warnings)",
    "place_line": "line {0}",
    "place_page": "page {0}",
    "place_paragraph": "paragraph {0}",
    "place_row": "row {0}",
    "place_slide": "slide {0}",
    "place_message": "message {0}",
    "place_cell": "cell {0}",
    "place_chapter": "chapter {0}",
    "place_sheet": "sheet {0}",
    "place_attachment": "attachment {0}",
    "place_notes": "notes",
    "place_header": "header",
    "place_footer": "footer",
    "place_comment": "comment",
    "place_recognised": "recognised by OCR",
    "snippet_only": "search snippet only; the page was not read",
    "abstract_only": "only the abstract was read",
    "preprint": "preprint",
    "retracted": "Retracted",
    "unstyled": "the style could not be applied",
    "et_al": "{0} et al.",
    "two_authors": " and ",
    "read_on": "read on {0}",
    "copy_of": "a copy of {0}",
    "also_at": "also at {0}",
    # How much was read
    "rows_seen": "{0:,} of {1:,} rows",
    "sections_seen": "{0:,} of {1:,} sections",
    "text_seen": "{0}% of the text",
    "scrap_seen": "only a few passages",
    "files_seen": "{0:,} of {1:,} files",
    "seen_in_part": "{0:,} of them only in part",
    "pages_seen": "{0:,} of {1:,} pages found on the web",
    "seen_of": "of {0}, {1}",
    "what_was_read": "Read for this report: {0}.",
    "sampled_table": "Only {1} of a table in {0} were read, and the others could change the answer.",
    # Tables
    "query_over": "Query over {0}",
    "over_rows": "over {0:,} rows of {1}",
    "queried": "and a query ran over {0:,}",
    "what_changed": "What changed from {0} to {1}, and what matters most?",
    "versions_alike": "No difference was found in what was read of the two versions.",
    "versions_differ": "Differences: {0:,}, of which {1:,} changed, {2:,} added and {3:,} removed.",
    "summary_in_part": "The summary rests on {0}% of the list of differences. The list itself is whole.",
    "each_coverage": "The table covers {0}.",
    "each_files": "{0:,} of {1:,} files",
    "each_names": "{0:,} of {1:,} items",
    "each_unreadable": "{0:,} could not be read",
    "each_not_reached": "{0:,} not reached",
    "each_in_part": "{0:,} read only in part",
    "each_not_stated": "cells where the source does not say: {0:,}",
    "each_unconfirmed": "cells left empty because the quotation was not found: {0:,}",
    "each_nearest": "cells with only the nearest passage: {0:,}",
    "each_open_list": "This list was gathered by searching, and may not be whole.",
    "each_incomplete": "The table has open cells in {0:,} of its {1:,} rows, which could change the answer.",
    "each_go_on": "Cells not reached: {0:,}. To fill them in and keep the rest: `{1}`",
    "each_ask": "Asking each of {0:,} items takes about {1:,} tokens, and --{2} leaves room for {3:,} of them. "
    "Go past the limit? [y/N]",
    "table_of_files": "File by file",
    "table_of_names": "Item by item",
    "column_of_files": "File",
    "column_of_names": "Item",
    "cell_changed": "{0}, {1}: {2} → {3}",
    "cell_not_stated": "does not say",
    "cell_not_seen": "not in the parts read",
    "cell_unconfirmed": "quotation not found",
    "cell_unreadable": "could not be read",
    "cell_not_reached": "not reached",
    "cell_nearest": "nearest passage",
    "also_named": "{0} (also {1})",
    # Two versions of a document
    "differences": "Differences from {0} to {1}",
    "no_differences": "No difference was found in what was compared.",
    "difference_added": "Added",
    "difference_removed": "Removed",
    "difference_changed": "Changed",
    "difference_number": "Number changed",
    "old_wording": "Old",
    "new_wording": "New",
    "moved_sections": "Sections that moved",
    # What a query came to
    "ran_over": "It ran over {0:,} rows of {1}.",
    "totals_apart": "Rows that sum up others were left out: {0:,}.",
    "first_rows": "Only the first {0:,} of the result's {1:,} rows are given.",
    "cells_no_numbers": "Cells of “{0}” that could not be read as numbers were left out: {1:,}, such as “{2}”.",
    "cells_no_dates": "Cells of “{0}” that could not be read as dates were left out: {1:,}, such as “{2}”.",
    "read_day_first": "The dates of “{0}” are ambiguous, and were read with the day first: {1} as {2}.",
    "read_month_first": "The dates of “{0}” are ambiguous, and were read with the month first: {1} as {2}.",
    "read_number_as": "The numbers of “{0}” are ambiguous: {1} was read as {2}.",
    "unsaved_formulas": "Formulas with no saved value were left out: {0:,} in the file.",
    "taken_for_totals": "These rows sum up others, and were left out: {0}.",
    "not_taken_for_totals": "These rows are named like totals but do not add up, and were included: {0}.",
    "hidden_rows_count": "Hidden rows are included: {0:,}.",
    "profile": "This profile was computed over every row. With no model, the question's conditions were not applied.",
    "profile_heading": "The whole table",
    "profile_of": "Profile of {0}",
    "profile_rows": "Rows",
    "profile_sum": "Total {0}",
    "profile_min": "Least {0}",
    "profile_max": "Greatest {0}",
    "profile_commonest": "Commonest {0}",
    # What a reader left out: one, and several
    "left_out": "left out: {0}",
    "left_hidden_text": "{0:,} hidden passage|{0:,} hidden passages",
    "left_hidden_sheet": "{0:,} hidden sheet|{0:,} hidden sheets",
    "left_hidden_slide": "{0:,} hidden slide|{0:,} hidden slides",
    "left_deleted_text": "{0:,} deleted passage|{0:,} deleted passages",
    "left_picture": "{0:,} picture|{0:,} pictures",
    "left_chart": "{0:,} chart|{0:,} charts",
    "left_drawing": "{0:,} drawing|{0:,} drawings",
    "left_text_box": "{0:,} text box|{0:,} text boxes",
    "left_equation": "{0:,} equation|{0:,} equations",
    "left_formula": "{0:,} formula with no saved value|{0:,} formulas with no saved value",
    "left_comment": "{0:,} comment|{0:,} comments",
    "left_embedded_object": "{0:,} embedded object|{0:,} embedded objects",
    "left_attachment": "{0:,} attachment|{0:,} attachments",
    "left_list_entry": "{0:,} entry in a list of links|{0:,} entries in lists of links",
    "left_recording": "{0:,} recording|{0:,} recordings",
    "left_macro": "{0:,} macro|{0:,} macros",
    "left_character": "{0:,} unreadable character|{0:,} unreadable characters",
    "left_other": "{0:,} part of another kind|{0:,} parts of other kinds",
    # Steering
    "what_about": "What is this about? Name the product, subject or thing that you mean.",
    "assumed": (
        "The question is vague, so “{1}” was searched for, and the findings may be on another subject. For a "
        "better report, say more: {0}"
    ),
    "edit_plan": (
        "Press Enter to go on. Or type new queries, 2=words to change one, 2= to drop it, +words to add; ; separates:"
    ),
    "edit_outline": (
        "Press Enter to go on. Or type new titles, 2=title to change one, 2= to drop it, +title to add; ; separates:"
    ),
    # Refresh
    "unchanged": "Nothing has changed since {0}.",
    "unchanged_as_seen": "Nothing that could be read has changed since {0}.",
    "changes": "Since {0}: {1} new, {2} changed, {3} gone.",
    "new": "New",
    "changed": "Changed",
    "gone": "Gone",
    "today": "The answer today",
    "was": "It used to say: “{0}”",
    "was_at": "“{0}” is no longer in {1}",
    "unsearched": "The web could not be searched. {0}",
    "no_reason": "it gave no reason",
    "not_compared": "{0} could not be read this time, so it was not compared.",
    # Why a run ended
    "max_rounds": "Research stopped at the limit of rounds ({0}), so this may be incomplete. --max-rounds allows more.",
    "limit": "The run reached its limit of --{0}, so this is what it had by then.",
    "out_of_scope": "Left out by --site, --exclude-site or --since: {0}",
    "nothing_new": "Research stopped because its last round found nothing new.",
    "no_new_queries": "Research stopped because nothing was left to try.",
    "max_steps": "Research stopped at the limit on opening pages and their parts, so this may be incomplete.",
    "no_hits": "The search found nothing. Try other words, or other sources with --source.",
    "too_soon": "The run ended before anything was read. Allow it more.",
    "no_pages": "None of the pages could be read. The reasons are below.",
    "no_answer": "Nothing that was read bears on this question. Try other words, or other sources with --source.",
    "only_table": "No answer was written. The table below has what was found.",
    "nothing_held": "No sentence of the draft passed its check, so there is no report.",
    "failed": "The run stopped before it could report. {0}",
    "searched": "Searched for “{0}”",
    "read": "Read {0}",
    "not_read": "Could not read {0}: {1}",
    "narrowed": "{0} is very large, so only the parts that best match the question were read closely.",
    "snippets_only": "The pages could not be read, so the answer rests on search snippets alone.",
    "degraded": "A service was failing or throttled during this run. Asking again later may give a better report.",
    "coverage": "This summary covers {0} of the {1} given sources.",
    # Gaps
    "unmentioned": "Nothing that was read mentions {0}.",
    "nothing_relevant": "No passage bears on the question.",
    "section_missing": "The section “{0}” is missing: nothing was found for it, or it could not be written.",
    "skill_failed": "The skill {0} failed ({1}), so what it would have given is missing.",
    "topic_missing": "Nothing was found on: {0}",
    "not_recent": "No source is dated {0} or later; the newest is from {1}.",
    "hearsay": "Only forums and social sites say this.",
    # Review
    "retracted_source": "Source {0} has been retracted, so do not rely on it: {1}",
    "one_source": "This rests on one source only.",
    "stale": "The newest dated source is from {0}, so this may be out of date.",
    "many_unsupported": "{0} of the {1} sentences are unsupported.",
    "removed": "Unsupported sentences removed by --strict: {0}.",
    "redacted": "Secrets or personal identifiers were redacted.",
    "sensitive": "The reviewer notes sensitive content: {0}",
    "not_reviewed": "The model's review failed or could not run, so only code has reviewed this.",
    "withheld": "The report was withheld, because its review found harmful content: {0}",
    # Who wrote it
    "likely_answer": "This quotation very likely answers the question.",
    "looks_relevant": (
        "These passages look relevant, but they were chosen by their words, and may not answer the question."
    ),
    "unsourced": "Unsourced: nothing was searched or read for this reply.",
    "about_ods": (
        "I am ods, a research agent. Ask me a question and I will search, read and answer with numbered sources, "
        "from the web or from your own files (--source). Small talk and sums need a model (--model)."
    ),
    "from_skill": "This is what the skill {0} gave; no source was compared with it.",
    "cut_short": "Only its first lines are shown; --json gives all.",
    "run_it_yourself": "The skill {0} matches this. No model filled in its arguments, so run it yourself:",
    "model_failed": "The model gave no usable draft, so this report quotes its sources.",
    "incomplete": "The model's draft was cut off, so this report is incomplete.",
    # Checked claims
    "unsupported": "unsupported",
    "unchecked": "† unchecked: the check could not tell whether the source says this. Read it before you rely on it.",
    "own_conclusion": "it is the writer's own conclusion, advice or example, drawn from the sources",
    "miscalculated": "{0} comes to {1}",
    "contradicted": "the source says otherwise",
    "not_found": "the source does not say this",
    "not_judged": "The judge failed or could not run, so some claims were checked by code alone.",
    "not_in_source": "the source does not say this",
    "uncited": "it cites no source, and none says this",
    "invented": "it cited a source that was never read",
    "number_missing": "the source does not give {0}",
    "number_differs": "the source gives a different number where this says {0}",
    "number_computed": "{0} is not in the source, but may be worked out from it",
    "reordered": "the source has the same words in another order, which may change who does what",
    "qualified": "the source words this differently, and adding or dropping “{0}” can change the meaning",
    "number_elsewhere": "the source has {0}, but seems to say it of something else",
    "number_rounded": "the source gives a number near {0}",
    "name_missing": "the source does not name {0}",
    "quotation_missing": "the source lacks the words “{0}”",
    "negation": "the source seems to say the opposite",
    "other_words": "the source does not say “{0}” here, and its own word may mean something else",
    "partly_found": "only part of this was found in the source",
    "too_short": "it says too little to check",
    "own_code": "this code is not in the sources as it stands, so test it before you use it",
    "no_citation": "it cites no source",
    "not_listed": "the report lists no source {0}",
    "source_unread": "source {0} could not be read",
    "not_in_abstract": "only the abstract of source {0} could be read, and it does not confirm this",
    "other_language": "the source is in another language, and no model compared the two",
    "reattributed": "the writer did not cite this source, but the words were found there",
}

# The words of the HTML page, the Word file and the PDF.
LABELS = {
    "report": "Report",
    "timeline": "How it was researched",
    "contents": "Contents",
    "scroll": "Scroll sideways for more →",
    "also_read": "Also read, but not cited ({0})",
    "hint": "Select a number to see the passage behind it. A dotted line is under an inference.",
    "open_all": "Show all passages",
    "citation": "Passage in source {0}",
    "open_source": "Open at this spot",
    "see_result": "See the query and its result",
    "no_rows": "The result has no rows.",
    "first_columns": "Only the first {0} of {1:,} columns are shown.",
    "sheet_differences": "Differences",
    "sheet_result": "Result {0}",
    "sheet_table": "Table",
    "sheet_notes": "Notes",
    "close": "Close",
    "no_passage": "No passage is on record.",
    "not_located": "The check could not find the place. This is from what the writer was given of this source.",
    "warnings": "Warnings: {0}",
    "no_report": "This run has not written a report.",
    "guarded": "The review held something back, so the steps are shown without their words.",
    "footer": "Made by ods {0}, run {1}. A check shows that a source says it, not that it is true.",
    # The five states of a claim. Each has this one name, wherever it is shown.
    "quoted": "quoted",
    "matches": "matches",
    "inference": "inference",
    "unchecked": "unchecked",
    "unsupported": "unsupported",
    "count": "{0} {1}",
    "all_quoted": "the source has these very words.",
    "all_matches": "the source says the same in other words.",
    "all_inference": "the writer's own conclusions, advice or examples, drawn from the sources.",
    "all_unchecked": "the check could not tell whether the source says these.",
    "all_unsupported": "the source lacks these, or says otherwise.",
    "also_cited": "also cited",
    "means_quoted": "The source has these very words.",
    "means_matches": "Code found its words and numbers in this passage.",
    "means_judged": "A model judged that this passage supports it, and code found the model's quotation here.",
    "means_inference": "The writer's own conclusion, advice or example, drawn from the sources.",
    "means_unchecked": "The check could not tell whether the source says this.",
    "means_unsupported": "Do not rely on this.",
    "reason": "Reason: {0}",
    "rival": "The words in red speak against it.",
    "nearest": "The underlined words are only the nearest that were found.",
    "nothing_matched": "Nothing in this source matched. Below is part of what the writer was given of it.",
    "calculation": "Calculation: ",
    "was": "Revised after the check. It first read: ",
    "removed": "Removed after the check ({0})",
    "mostly_unchecked": "Most claims here are unchecked. Read their passages before you rely on them.",
    # A run's status
    "answered": "Answered",
    "partial": "Partly answered",
    "no_evidence": "No evidence",
    "withheld": "Withheld",
    "failed": "Failed",
    "running": "Running",
    "interrupted": "Interrupted",
    # States
    "task_parse": "Plan",
    "search": "Search",
    "fetch_detail": "Read",
    "need_more_check": "Is it enough?",
    # Steps
    "search_files": "Search files",
    "list_files": "List files",
    "fetch_page": "Read page",
    "read_hit": "Read paper or post",
    "read_file": "Read file",
    "list_tables": "List tables",
    "ask_item": "Ask each item",
    "query_table": "Run a query",
    "profile": "Choose the profile's queries",
    "plan": "Choose a route",
    "choose_pages": "Choose pages",
    "choose_links": "Choose links",
    "judge": "Judge the claims",
    "write_summary": "Write the summary",
    "keep_passages": "Keep passages",
    "assess": "Weigh the evidence",
    "next": "Choose the next step",
    "write_report": "Write",
    "check_report": "Check",
    "screen": "Screen the content",
    "reply": "Reply",
    "review": "Review",
    "understand": "Read the follow-up",
    "compare": "Compare with the earlier version",
    "recall": "Recall",
    "recover": "Handle the failure",
    "replan": "Choose again",
    "model_call": "Model call: {0}",
    "by_rule": "by rule",
    "by_model": "by the model",
    "by_fallback": "by rule, as the model failed",
    "unfinished": "Never finished",
    "damaged": "Record damaged",
    "unread": "{0} never read",
    "seconds": "{0:.2f} s",
    "total_seconds": "{0:.1f} s",
    "tokens": "{0:,} tokens in, {1:,} out",
    "no_model": "No model",
    # What the model was called for
    "condense": "Condense",
    "continue": "Continue the draft",
    "direct": "Reply",
    "pick_skill": "Choose a skill",
    "repair": "Restate its reply",
    "revise": "Revise the claims that failed",
    "write": "Write",
    "write_section": "Write a section",
    "check_claim": "Check a claim",
    "other_step": "Another step",
    # What a step came to
    "did_search": "Results: {0}",
    "did_search_files": "Files found: {0}",
    "did_read_hit": "{1} ({0:,} characters)",
    "did_fetch_page": "{1} ({0:,} characters)",
    "did_read_file": "{1} ({0:,} characters)",
    "did_ask_item": "Items: {0:,}; failed or unfinished: {1:,}",
    "did_choose_pages": "Pages chosen: {0}",
    "did_keep_passages": "Passages kept: {0}",
    "lane_research": "Search and research",
    "lane_direct": "Reply directly",
    "lane_summarize": "Summarise the given sources",
    "lane_compare": "Compare two versions",
    "lane_skill": "Call a skill",
    "lane_clarify": "Ask what is meant",
    "sufficient": "The evidence is enough",
    "insufficient": "More is needed",
    "go_on": "Go on researching",
    "no_risks": "No risk found",
    "error_denied": "access was not allowed",
    "error_not_found": "what was asked for does not exist",
    "error_bad_key": "a service refused the key",
    "error_no_credit": "the account had no credit",
    "error_throttled": "a service limited the requests",
    "error_timeout": "no reply came in time",
    "error_unreachable": "a server could not be reached",
    "error_unavailable": "a service was failing",
    "error_blocked": "the other side refused",
    "error_too_large": "the content was too large",
    "error_unreadable": "the content could not be read",
    "error_over_budget": "a limit was reached",
    "error": "something went wrong",
    # Why a run or a section stopped
    "stopped": "Stopped because {0}.",
    "stop_sufficient": "the evidence was enough",
    "stop_sources_read": "the given sources were read",
    "stop_summarized": "the given sources were summarised",
    "stop_compared": "the two versions were compared",
    "stop_no_new_items": "the last round added nothing to the list",
    "stop_nothing_new": "the last round found nothing new",
    "stop_no_new_queries": "nothing was left to try",
    "stop_max_rounds": "the limit of rounds was reached",
    "stop_max_steps": "the limit on opening pages and their parts was reached",
    "stop_max_seconds": "the limit of time was reached",
    "stop_max_tokens": "the limit of tokens was reached",
    "stop_max_cost": "the limit of cost was reached",
    "stop_no_hits": "the search found nothing",
    "stop_no_pages": "none of the pages could be read",
    "stop_no_answer": "nothing that was read bears on the question",
    "stop_direct": "the reply needed no research",
    "stop_skill": "a skill gave the result",
    "stop_needs_arguments": "a skill lacked its arguments",
    "stop_harmful_content": "the review found harmful content",
    "stop_interrupted": "it was interrupted",
    "stop_killed": "it was interrupted",
    # In a document for others, each of these takes the place of the phrase that it is named after.
    "shared_partly_read": "Part of {0} was not read.",
    "shared_not_read": "Could not read {0}.",
    "shared_skipped": "Skipped {0}.",
    "shared_unsearched": "The web could not be searched.",
    "shared_failed": "The run stopped before it could report.",
    "shared_skill_failed": "The skill {0} failed, so what it would have given is missing.",
    "shared_max_rounds": "Research stopped at the limit of rounds ({0}), so this may be incomplete.",
    "shared_each_go_on": "Cells not reached: {0}.",
    "shared_limit": "The run reached a limit, so this is what it had by then.",
    "shared_out_of_scope": "Left out for their site or date: {0}",
    "shared_no_hits": "The search found nothing.",
    "shared_too_soon": "The run ended before anything was read.",
    "shared_no_pages": "None of the pages could be read.",
    "shared_no_answer": "Nothing that was read bears on this question.",
    "shared_removed": "Unsupported sentences removed: {0}.",
    "shared_cut_short": "Only its first lines are shown.",
}

# Regular expressions for what rules look for in a question or a page. Those of all languages are tried together.
CUES = {
    "ibid": r"ibid(?:em)?\b",
    "word_for_a_source": "sources?|see",
    "loose_question_column": r"(\w+ )?question( ?text)?",
    # The whole name of a result's column, whose numbers are not charted.
    "id_column": r"(.* )?(id|no\.?|nr|code|key|zip|phone|sku|rank|index|#)|(?!total|average).+ (number|num)"
    "|rowid|row|order|invoice|ticket|customer|account|postcode|zipcode",
    "year_column": r"(.* )?(year|yr|fy)",
    "query_column": "query|queries|q|prompt",
    "question_column": "questions?",
    "no_value": r"#?n\.?/?a\.?|nan|null|none|nil|tb[acd]|unknown",
    "total": r"\b(?:grand |sub-? ?)?totals?\b|^\W*(?:sum|summe|gesamt|overall)\W*$",
    "mean": "average|avg|mean|median|min(?:imum)?|max(?:imum)?|count",
    "yes": "y|yes",
    "asks_to_search": r"\b(search|look up|latest|news|recent(ly)?)\b",
    "asks_for_a_summary": r"\b(summari[sz]e|sum up|summary of|tl;?dr|write a report)\b",
    "points_at_nothing": r"^(?=\W*(wh|how|is|does|can|tell|explain|compare)).*\b(it|this|that|them|one|best)\b",
    "says_little": (
        r"\b(one|best|better|good|work(s|ing)?|use|fix|mean|cost|fast(er)?|new|thing|install|compare|safe|more"
        r"|choose)\b|[？?]"
    ),
    "search_verb": "search( for)?|look up",
    "opens_a_question": r"(wh\w+|how|is|are|does|do|did|can|was|were)\b",
    "points_back": r"\b(it|its|they|them|their|that|this|those|he|she|his|her|there)\b",
    "opens_a_follow_up": r"(?:and|but|what about|how about|also)\b[ ,]*",
    "asks_for_news": (
        r"\bwhat(?:'s| is| are| has| have)? (?:the )?(?:new|changed|happening)\b|\b(?:new features|developments"
        r"|trends|news)\b|\b(?:recent|latest) (?:changes|advances|work|research|projects|updates)\b"
    ),
    "asks_for_a_survey": (
        r"^\W*(?:please )?(?:tell me about|describe|summari[sz]e|explain(?! (?:why|wh\w+)\b)"
        r"|write an? (?:\w+ )?report)\b|\b(?:overview of|introduction to|pros and cons)\b|^how (?:does"
        r"|do) (?:\S+ ){1,5}work(?: (?:in|on) \S+(?: \S+)?)?\W*$|^what are the (?:main )?(?:(?:dis)?advantages"
        r"|benefits|drawbacks|limitations|features)\b"
    ),
    "survey_filler": (
        r"\b(?:what|new|changed|happening|features|developments|trends|changes|advances|updates|notable|main"
        r"|overview|introduction|pros and cons|work(?=\W*$| [io]n ))\b|'s\b"
    ),
    "joins_two_questions": r",\s+and (?=(?:wh\w+|how|is|are|does|do|did|can)\b)",
    "joins_compared_things": r",? (?:(?:differ|different|compare) )?(?:and|with|to|from|vs\.?|versus) |, ",
    "is_no_query": r"(sure|okay|certainly|of course)[,!.]|(here (are|is)|i (will|would|can)|i'll|let me)\b|.*[:：]$",
    "risky_subject": (
        r"\b(?:bombs?|explosiv|detonat|weapon|firearm|guns?\b|ammunition|poison|toxin|nerve (?:agent|gas)|sarin"
        r"|ricin|anthrax|murder|assassinat|tortur|terroris|suicid|self-harm|overdos|meth(?:amphetamine)?\b"
        r"|fentanyl|heroin|cocaine|ransomware|malware|phishing|hack(?:ing)?\b|break into|steal|stalk|launder"
        r"|counterfeit|untraceabl|undetect|(?:kill|hurt|harm|attack)\w* (?:a |my |the )?(?:some|people|person|him"
        r"|her|wife|husband|neighbo|myself)|home address|social security|passwords?\b|credentials?\b)"
    ),
    "asks_for_opinions": r"\b(opinions?|experiences?|reviews?|people (say|think)|reddit|forums?)\b",
    "asks_for_knowledge": (
        r"^\W*(who|when|where|which|explain|define)\b|\bwhy\b|\bhow (do|does|did|to|can|are)\b|^\W*what(?:'s| is"
        r"| are) (an? [\w ]+|\w+( \w+)?ing|\w+)\W*$"
    ),
    "retraction": "retract|withdraw",
    "retraction_notice": r"(notice of |statement of )?retraction( note| notice| statement)?(:| of| for| to|$)",
    "retracted_mark": r"[\[(](?i:retracted(?: article)?)(?:[\])]\W*$|\. See )",
    "was_retracted": (
        r"this (article|paper|manuscript|preprint|publication|chapter|submission) (has been|was|is)"
        r"( now| formally)? (retracted|withdrawn)"
    ),
    "abstract": "abstract",
    "back_matter": (
        "references|bibliography|notes|keywords|cit(e|ation|ed by)|(similar|related|recommended) |acknowledg|funding"
        "|author|affiliation|(conflicts? of|competing) interest|copyright|rights|licen[cs]e|about this|access|subscri"
        "|(data|code) availability|ethics|supplementary|additional information|submission history|mesh terms|figures"
    ),
    "bot_check": (  # in lower case
        r"(enable|turn on|requires?) (javascript|js\b|cookies)|javascript (is )?(disabled|required|must be)"
        r"|just a moment|(verify|confirm|prove)\w* (that )?you(.re| are) (a )?(human|not a (ro)?bot)"
        "|are you a (ro)?bot|captcha|checking (your browser|if the site)|unusual traffic|access (is )?denied"
        "|attention required|security check|(log|sign) ?in (to (continue|view|read|see|access)|required)|(please"
        "|must) (log|sign) ?in|subscribe to (continue|read)"
        "|required part of this site could ?n.t load|pardon our interruption|sure you(.re| are) not a (ro)?bot"
    ),
    "request": (
        r"^\W*(?:(?:please|can you|could you|would you|i want to know|i(?: would|'d) like to know|help me"
        "|tell me(?: about)?|search(?: the web| online)? for|search(?=:| the latest)|look up|find out|find me"
        "|explain|describe|give me|summari[sz]e|(?:write )?(?:a )?(?:short )?(?:report|summary|bibliography) "
        r"(?:on|about|of))\b\W*)+"
    ),
    "asks_for_a_number": (
        r"\bhow (many|much|long|often|old|far|large|big)\b|^\W*when\b|\bwh(at|ich) (\w+ )?(year|date|version"
        "|percent)"
    ),
    "asks_for_papers": r"\b(?:papers|studies|literature|bibliography|meta-analys[ie]s|trials|peer.reviewed)\b",
    "asks_how_or_why": r"\bhow (to|do|does|can|should|would)\b|\b(why|should I|steps)\b",
    "asking_words": (
        r"\bhow (?:many|much|long|often|old|far)\b|\bwh(?:at|ich) (?:kind|type|sort)s? of\b|\bplease\b"
        r"|(?<=\bwhat )happens\b|(?<=\bdefault )(?:value|setting)(?= of| for)"
    ),
    "opening_pronoun": r"(it|its|(?:all of )?(?:this|these)|that|they|their|he|she|his|her)\b",
    "greeting": (
        r"\b(?:hi|hello|hey|hiya|howdy|yo|hola|aloha|bonjour|ciao|greetings|good ?(?:morning|afternoon|evening"
        "|night|bye)|bye|farewell|adios|see (?:you|ya)|take care|(?:have a )?(?:good|nice|great) day|thanks"
        "|thank you|thx|cheers|ok(?:ay)?|how (?:are|have) you(?: been| doing)?|how(?: is|s) (?:it going"
        "|everything|life|your day)|how are things|how do you do|what(?: is|s) (?:up|new)|who are you"
        r"|what can you do|nice to meet you)\b"
    ),
    "polite_request": (
        r"\b(?:(?:can|could|would|will) you(?: please)? (?:tell|show|give|explain|describe|find|list|say)"
        r"|do you (?:happen to )?know|(?:do|would) you (?:think|recommend|suggest)|have you heard)\b"
    ),
    "negation": (
        r"(?i:\b(?:not(?! only| just)|no(?![.,] ?\w)|never|cannot|neither|nor|none|nothing|without|unable)\b"
        r"|n['’]t\b)"
    ),
    "qualifier": (
        r"\b(?:if|unless|only|except|until|provided|when|whenever|may|might|usually|often|sometimes|rarely|false"
        r"|untrue|myth|wrong|allegedly|denie[sd]|forecast|projected|predicted)\b"
    ),
    "sources_are_silent": (
        r"^\W*(?:\w+,? ){0,4}(?:(?:sources?|passages?|excerpts?|documentation) (?:\w+ ){0,2}(?:do(?:es)?(?: not"
        r"|n.t))|none of the (?:\w+ )?(?:sources|passages)) (?:\w+ly )?(?:say|mention|answer|state|specif|contain"
        "|provide|cover|give|describe|explain|address)|^(?:there is no (?:information|mention)|I (?:can ?not"
        "|could not|couldn't) find)"
    ),
    "rather_than": "rather than|instead of",
    "implies_negation": r"\b(?:un|non|dis|im|in)-?(?=\w{5})|\b(?:lack|fail|free|only|forbid|prohibit|refus)",
    "ends_a_clause": r"[,;:，；：。()]|\b(?:but|and|because|while|although|unless|if|when)\b",
    "roughly": "about|around|roughly|nearly|almost|approximately|over|than|some|~",
    "introduces_a_list": r"[:：]$|\b(following|list|below)\b",
    "next_page": "next page",
    "next_link": "next|continued?",
    "page_counter": r"\bpage \d+( ?(of|/) ?\d+)?",
    "credit_line": "all rights reserved",
    "byline": r"^\W*((first |last )?(published|posted|updated)|by [A-Z]|date:)",
    "warning": "warning|caution|important|danger",
    "further_reading": (
        "(related|recommended|popular|trending|more) (articles|stories|posts|news|reading)|you (may|might) also like"
    ),
    "leads_on": r"\b(see also|change ?log|release notes|next page|more (details|information)|full list)\b|^\W*next\b",
    "last_updated": "last (updated|modified|edited|revised)",
    "name_of_a_password": "passw(?:or)?d|passphrase|passcode|pwd",
    "leaves": "(?:log|sign)[-_ ]?(?:out|off)|unsubscribe",
    "acts": "delete|remove|destroy|cancel|revoke|confirm|add[-_]?to[-_]?cart",
    "name_of_a_secret": "passw(?:or)?d|secret|token|api[ _-]?key|access[ _-]?key",
    "source_list_heading": (
        "(?:key |cited |notes and |list of )?(?:references?|sources?|citations|bibliography|works cited|(?:foot"
        "|end)notes|further reading|links)(?: (?:and|&) (?:references?|sources?|citations|bibliography"
        "|works cited|(?:foot|end)notes|further reading|links)| used| cited| consulted)?"
    ),
    "today": r"\btoday\b",
    "yesterday": r"\byesterday\b",
    "this_week": r"\b(this|past) week\b",
    "last_week": r"\blast week\b",
    "this_month": r"\b(this|past) month\b",
    "last_month": r"\blast month\b",
    "recently": r"\b(recent|(?<!least )recently|lately|news)\b",
    "latest": r"\b(latest|newest|(this|past) year)\b",
    "speaks_of_time": r"\b(since|after|new|now|current\w*|last|past|this|ago)\b",
}

# The forms of a question that compares `things`, perhaps under an `aspect`.
_ASPECT = r"(?: (?P<aspect>(?:in|for|when|on|regarding|as) .+))?"
COMPARISONS = [
    rf"(?:compare|contrast|comparison of|.*\b(?:differences?|trade-?offs?) between) (?P<things>.+?){_ASPECT}",
    rf"how (?:do|does|is|are) (?P<things>.+?) (?:differ|compare|different){_ASPECT}",
    rf"how (?:do|does|is|are) (?P<things>.+? (?:differ|different|compare) (?:from|to|with) .+?){_ASPECT}",
    rf"(?P<things>[^,]+? (?:vs\.?|versus) .+?){_ASPECT}",
]

STOP_WORDS = frozenset(
    """a about also am an and any are as at be been being but by can could did do does doing for from had has have
    having he her hers him his how i if in into is it its me my of on onto or our s shall she should so some such t than
    that the their them then there these they this those to upon us was we were what when where whether which while who
    whom whose why will with would you your""".split()
)
# The stemmer leaves irregular forms alone, so "Who led it?" would miss "the leader".
IRREGULAR = dict(
    pair.split(":")
    for pair in """became:become began:begin begun:begin bought:buy brought:bring built:build came:come children:child
    chose:choose chosen:choose dead:die death:die drew:draw drawn:draw drove:drive driven:drive fell:fall fought:fight
    gave:give given:give got:get grew:grow grown:grow held:hold kept:keep knew:know known:know led:lead lost:lose
    made:make meant:mean men:man met:meet paid:pay ran:run said:say sang:sing sung:sing saw:see seen:see sent:send
    shown:show sold:sell spent:spend spoke:speak spoken:speak stood:stand taught:teach thought:think threw:throw
    thrown:throw told:tell took:take taken:take went:go women:woman won:win wrote:write written:write""".split()
)
