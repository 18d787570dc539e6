"""Fit the weights of ods_agent/evidence/ranking.py on the tuning questions, and print them. It needs NumPy.

    python benchmarks/fit_weights.py DATA_FOLDER [--manuals DIR...]

The model is a softmax over each question's passages, fitted so that one which holds the answer comes first.
"""

import json
from pathlib import Path

import numpy as np
from answers import Trial, chosen_sets, has_answer, parser_for, trials

from ods_agent.evidence.question import analyse
from ods_agent.evidence.ranking import WEIGHTS, judged
from ods_agent.evidence.reading import Reading
from ods_agent.records import Page
from ods_agent.runs.folder import RunFolder

IMPORTANCE = {"manuals": 5, "rgb_zh": 1.5, "hotpotqa": 1.3, "xquad_en": 1, "xquad_zh": 1, "rgb_en": 1}
IMPORTANCE |= {"squad2": 0.5, "2wiki": 0.4, "cmrc2018": 0.3}
# Containing the answer is not all that a reader wants of a quotation, and the data has few of these.
AT_MOST = {"snippet": -1.0, "code": -1.0, "fragment": -1.5, "points_elsewhere": -1.5}


def example(trial: Trial) -> tuple[np.ndarray, np.ndarray]:
    """The signs of each passage that the run weighed, and whether it holds the answer."""
    steps = RunFolder(Path(trial.result.run_dir)).steps()
    fetched = [Page(**step.output["data"]) for step in steps if step.name == "fetch_page" and not step.error]
    pages = {page.url: page for page in fetched}
    readings = [Reading(source.id, pages[source.url]) for source in trial.result.sources if source.url in pages]
    found = judged(analyse(trial.question["question"]), readings)
    signs = np.array([[own[sign] for sign in WEIGHTS] for _, own in found])
    return signs, np.array([has_answer(trial.question, passage.text) for passage, _ in found])


def fit(examples: list[tuple[float, np.ndarray, np.ndarray]]) -> np.ndarray:
    """Damped Newton steps, with a penalty of half the squared weights."""
    weights = np.zeros(len(WEIGHTS))
    for _ in range(40):
        slope, curvature = weights.copy(), np.eye(len(weights))
        for importance, signs, right in examples:
            odds = np.exp(signs @ weights)
            chance, wanted = odds / odds.sum(), odds * right / (odds @ right)
            centred = signs - chance @ signs
            slope += importance * (chance - wanted) @ signs
            curvature += importance * centred.T @ (centred * chance[:, None])
        weights -= 0.3 * np.linalg.solve(curvature, slope)
    return weights


def main() -> None:
    parser = parser_for(__doc__, list(IMPORTANCE))
    parser.set_defaults(tuning_only=True)
    arguments = parser.parse_args()
    examples = [
        (IMPORTANCE[name], *example(trial))
        for name in chosen_sets(parser, arguments)
        for trial in trials(arguments, name)
        if "lead" in trial.marks
    ]
    fitted = zip(WEIGHTS, fit([one for one in examples if one[2].any()]).round(1).tolist(), strict=True)
    print("WEIGHTS =", json.dumps({sign: min(value, AT_MOST.get(sign, value)) for sign, value in fitted}, indent=4))


if __name__ == "__main__":
    main()
