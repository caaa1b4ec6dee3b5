"""Replies in many wordings, each with the answer that a careful reader would take from it."""

import random

import pytest

from butfor.llm.finding import find_answer
from butfor.llm.stated import Form

VERDICTS = {
    "yes": [
        "Yes",
        "YES!",
        "yes.",
        "**Yes**",
        "Answer: yes",
        "**Answer:** Yes",
        "**Answer**: *yes*",
        "ANSWER: `yes`",
        "### Final Answer\n\nYes",
        "Final answer:\n\n**Yes**, it would.",
        '{"reason": "no path is blocked", "answer": "yes"}',
        '```json\n{"answer": true}\n```',
        "<answer>yes</answer>",
        r"So \boxed{\text{Yes}}.",
        "Yes, and there is no doubt about it.",
        "There is no confounder, so yes.",
        "The answer is yes, not no.",
        "The answer is no. Wait, I misread the table. The answer is yes.",
        "Answer: no\n\nActually, yes.",
        "No, wait, yes.",
        "At first I thought no, but it is yes.",
        "Yes. Some might say no, since the gap is small.",
        "<think>The answer is no.</think>Yes.",
        "The answer is no.</think>\n\nYes",
        "Answer: yes <think>or is the answer no?</think>",
        "[THINK]Answer: no[/THINK]Answer: yes",
        "Answer: yes\n\nIf the valve were shut, the answer would be no.",
        "The facts are not contradictory. Yes.",
        "Is it yes or no? Yes.",
        "I'm not sure, but I'd say yes.",
        "The answer to the question of whether it rises is yes.",
        "The answer is therefore (clearly) yes",
        "Yes, although the numbers look inconsistent.",
        "True",
        "Answer: Yes\nThe answer is based on the second table.",
        "Yes it does",
        "Answer: Y",
        "y.",
        "Answer: Affirmative",
        "Answer: Y = 1, so yes",
        "Answer: yes\nWait, let me check. Is the path blocked? No. So it stands.",
        "Answer: Yes. No other cause is present.",
        "Answer - Yes",
        "No confounding is present.\nNo mediator either.\nYes",
        "One might think the answer is no, but it is actually yes.",
        "Answer: Yes\n\nExplanation: actually, no other variable matters.",
    ],
    "no": [
        "No",
        "no.",
        "No, it would not.",
        "No - the effect is nil",
        "No — it falls.",
        '"No"',
        "Answer: No, although one might say yes.",
        "The answer is not yes. It is no.",
        "Yes, the two are correlated. But the effect is zero, so the answer is no.",
        "His eyes are blue, as they were yesterday. No.",
        "Answer: False",
        "Answer (yes or no): no",
        "Answer: No effect is possible",
        "Step 1: yes, X is a parent.\nStep 2: the sum is negative.\n\n**No**",
        "Therefore: NO",
        "No it doesn't",
        "Nope.",
        "Answer: N",
        "Answer: Probably not",
        "Absolutely not.",
        "Answer: Y causes X, so no",
        'Most people would answer "No" here.',
        'The answer is "no" rather than "yes".',
        '{"final_answer": "no", "why": "At first sight the answer is yes."}',
        "_No_",
        "Answer: yes\nno",
        "The answer is yes.\n\nHmm, the effect is negative. So no.",
        "I first thought the answer is yes, but it is no.",
        "The statement is false.",
        "Yes. On second thought, no.",
        "Initially I leaned towards yes; my final answer is no.",
    ],
    "undetermined": [
        "Undetermined",
        "Answer: Inconclusive",
        "Answer: it can't be known",
        'Answer: "undetermined"',
        "It cannot be determined from the facts.",
        "The answer is undetermined: it could be yes or no.",
        "There is not enough information to say.",
        "The facts are not contradictory, but the effect is not identifiable.",
        "Answer: undetermined (no contradiction)",
    ],
    "contradictory": [
        "Contradictory.",
        "**Answer: contradictory**",
        r"\boxed{\text{contradictory}}",
        "The facts conflict, so neither yes nor no.",
        "Yes, if we take the first figure. But the two are inconsistent.",
    ],
    None: [
        "",
        "Not sure",
        "I am not sure.",
        "I do not know.",
        "No idea.",
        "I cannot say yes.",
        "I'm not sure the answer is yes.",
        "Nobody knows, and nothing is known.",
        "Answer: yes\nFinal answer: not sure",
        "Answer: yes or no",
        "Answer: <yes/no>",
        "Maybe yes, maybe no.",
        "Yes and no.",
        "<think>So the answer is yes",
        "There is no way for me to say.",
        "I can't give a yes or no answer.",
        "Answer: No idea",
        "Answer: Not yes",
        "The outcome is Y.",
    ],
}

NUMBERS = {
    "0.25": [
        "0.25",
        ".25",
        "0.25.",
        "25%",
        "25 percent",
        "25 %",
        "1/4",
        "¼",
        "0,25",
        "2.5e-1",
        "2.5 \N{MULTIPLICATION SIGN} 10⁻¹",
        "one quarter",
        "1 in 4",
        "Answer: +0.25",
        "Answer: ~0.25",
        "Answer: approximately 25.0%",
        "Answer: **0.250**",
        "**Answer:** 0.25 (25%)",
        "Answer: 25% (0.25)",
        "Answer: 0.25 or 25%",
        "Answer: 0.25 (to 3 decimal places)",
        "Answer: 0.25 (= 0.5 * 0.5)",
        "Answer: 0.25, since 0.5 x 0.5 gives that and 0.75 is the rest",
        "Answer: 0.25 ± 0.01",
        "Answer: P(Y=1 | do(X=0)) = 0.25",
        "Answer: 0.5 * 0.5 = 0.25",
        "Answer: 0.5*0.3 + 0.5*(1-0.8) = 0.15 + 0.1 = 0.25",
        "Answer: 0.55 - 0.3 = 0.25",
        "Answer:\n\n0.25",
        "Answer: 0.25\n\nExplanation: 0.5 of 0.5 is a quarter, and the rest is 0.75.",
        "Answer: 0.3\nWait, I dropped a term. It is 0.25.",
        "The answer is 0.3. No: the final answer is 0.25.",
        "The answer is not 0.3 but 0.25.",
        r"$\boxed{0.25}$",
        r"\[ \boxed{\frac{1}{4}} \]",
        r"\boxed{\dfrac{1}{4} \approx 0.25}",
        r"The answer is \(25\%\).",
        r"\boxed{0.3} is wrong; rather \boxed{25\,\%}",
        r"\boxed{2.5 \times 10^{-1}}",
        '{"answer": 0.25, "confidence": 0.9}',
        "#### 0.25",
        "Answer:\n- 0.25",
        "Answer: 1 - P(y | do(x)) = 0.25",
        r"\boxed{1 - \Phi(0.674) \approx 0.25}",
        "Answer: 0.25. Actually, it was easy; there are 3 variables.",
        "Answer: 0.25\n\nNote: the answer is rounded to 3 decimal places.",
        "Answer: 0.25. This answer is consistent with 2 checks.",
        "The probability is 0.25.\nConfidence: 90%",
        "After all 4 cases I arrive at 0.25 overall",
        "The answer is 0.3.\nHmm, 0.5 * 0.4 = 0.2 was left out. So the probability is 0.25.",
        "P(a) = 0.5.\nP(b | a) = 0.5.\nSo the probability is 0.25.",
        "The probability is 0.25, given that 30% smoke.",
        "Given that the rate is 0.3, the probability is 0.25.",
        "There is a 25% chance that all 3 fail.",
        "The probability is **0.25** for each of the 12 pumps.",
        "The probability is 0.25 (rounded to 3 decimal places).",
        "The chance is 0.25. I hope that helps with question 2!",
        "The facts are not contradictory, and the value is 0.25.",
        "Answer: The probability that a patient in ward 3 recovers is 0.25.",
        "It rises from 0.1 to 0.35, so the effect is 0.25.",
        "Answer: 0.25 - the share of all cases",
        "- 0.25",
        "Answer: \N{FULLWIDTH DIGIT ZERO}.25",
        "<think>0.9</think>The result: 0.25",
        "I computed 0.4 at first, but the correct value is 0.25",
    ],
    "-0.25": [
        "-0.25",
        "\N{MINUS SIGN}0.25",
        "Answer: \N{EN DASH}0.25",
        "Answer: **-25%**",
        "Answer: -1/4",
        "Answer:-0.25",
        "The answer is -0.25.",
        r"\boxed{-\frac{1}{4}}",
        r"\boxed{- 0.25}",
        "Answer: \N{MINUS SIGN} 0.25",
        "The effect is minus 0.25",
        "Answer: 0.25 - 0.5 = -0.25",
        "ATE = 0.25 \N{MINUS SIGN} 0.5 = \N{MINUS SIGN}0.25",
        "Answer: -25 percentage points",
        "Answer: -25 pp",
        "**Answer:** \N{EN DASH} 0.25",
        "Answer: \N{EM DASH}0.25",
    ],
    "1234.5": ["1,234.5", "Answer: $1,234.50", r"\boxed{1{,}234.5}", "Answer: 1234.5 kg/m2"],
    "12345": [r"\boxed{12\,345}", "Answer: 12\N{THIN SPACE}345"],
    "0.1666666666": [r"\boxed{0.1\overline{6}}"],
    "0.001": ["Answer: 10^-3"],
    "0.5": ["Answer: half"],
    "2.5": ["Answer: 2 1/2"],
    "0": ["0", "Answer: 0.", "The probability is zero.", "Answer: 0%"],
    "1": ["1", "Answer: 1.000", "100%", "Answer: one"],
    "0.2 to 0.5": [
        "0.2 to 0.5",
        "Answer: 0.2-0.5",
        "Answer: 0.2 \N{EN DASH} 0.5",
        "Answer: 20%-50%",
        "Answer: 20 to 50%",
        "Answer: [0.2, 0.5]",
        "Answer: (0.2,0.5)",
        "Answer: 0.2, 0.5",
        "Answer: 0.200 and 0.500",
        "Answer: between 0.2 and 0.5",
        "It lies between 20% and 50%.",
        "The probability ranges from 0.2 to 0.5.",
        "Answer: lowest 0.2, highest 0.5",
        "Answer: 0.2 (lowest), 0.5 (highest)",
        "Answer:\n- Lowest: 0.2\n- Highest: 0.5",
        "The lowest possible value is 0.2 and the highest possible value is 0.5.",
        "The lowest value is 0.2. The highest is 0.5.",
        "Minimum: 0.2\nMaximum: 0.5",
        "At least 0.2 and at most 0.5",
        "Answer: at least 0.2 and at most 0.5",
        r"\boxed{0.2 \le p \le 0.5}",
        r"\boxed{[0.2,\ 0.5]}",
        r"between \boxed{0.2} and \boxed{0.5}",
        "Answer: undetermined, anywhere from 0.2 to 0.5",
        '{"answer": [0.2, 0.5]}',
        '{"answer": {"low": 0.2, "high": 0.5}}',
        "Answer: 1/5 to 1/2",
    ],
    "0 to 1": ["[0,1]", "Answer: 0 to 1"],
    "-0.5 to -0.2": ["Answer: -0.5 to -0.2", "[\N{MINUS SIGN}0.5, \N{MINUS SIGN}0.2]"],
    "contradictory": [
        "Answer: contradictory (0.3 against 0.5)",
        "One figure is 0.3 and the other is 0.5, which is a contradiction.",
    ],
    "undetermined": [
        "It cannot be determined.",
        "Answer: undetermined",
        "Answer: sqrt(0. undetermined)",
    ],
    None: [
        "I don't know.",
        "Answer: 0.3 or 0.5",
        "Answer: 0.5 * 0.3",
        "Answer: 1/0",
        "Answer: 1e999",
        "Answer: NaN",
        "Answer: less than 0.5",
        "Answer: at least 0.5",
        "Answer: ≤ 0.5",
        "Answer: sqrt(0.25)",
        "1. Find the parents of the outcome.\n2. Sum over them.",
        "V2 causes X1.",
        "As GPT-4, I will not do this sum for you.",
    ],
}

OPTIONS = ("a rise in price", "the pump runs", "the pump runs dry", "the valve is not shut")
CHOICES = {
    "A": [
        "A",
        "a",
        "(a)",
        "A.",
        "Answer: A",
        "Answer: A rise in price",
        "Answer: A is the most likely.",
        "The answer is A because B needs a pump.",
        "1",
    ],
    "B": [
        "B",
        "**B**",
        "B) the pump runs",
        "(B) the pump runs",
        "B. The pump runs.",
        "Answer: (B)",
        "Answer: b",
        "Answer: B, a pump that runs",
        "Answer: Option B",
        "Answer: 2",
        "Answer: The pump runs.",
        "the pump runs",
        r"\boxed{\text{(B)}}",
        "The correct option is B.",
        "I would choose B.",
        "A close look shows that it is B.",
        "A tricky one. The answer is B.",
        "Option A is wrong, so option B.",
        "It is (B), not (A).",
        "(A) gives 0.2.\n(B) gives 0.7.\n(C) gives 0.1.\nSo (B) is the most likely.",
        "(A) gives 0.2.\n(B) gives 0.7.\n\nB",
        "B\n\nOption A is ruled out by the second fact.",
        "Answer: A\nActually, it is B.",
        "Answer: B (not A)",
        "Answer: B. A is unlikely.",
        "Therefore (B) is more likely than (A).",
        '{"answer": "B"}',
        "choice_2",
        '{"choice": "B"}',
        "The answer is not A. It is B.",
        "The answer is not A but B.",
        "A is wrong, B is right.",
        "(A) is tempting, but (B) is correct.",
        "(B) is correct, but (A) is tempting.",
        "I think it's B",
        "The answer is (A). Hmm, no. (B).",
        "The answer is a bit subtle, but it is B.",
    ],
    "C": ["The pump runs dry", "Most likely the pump runs dry.", "Answer: option 3"],
    "D": ["the valve is not shut", "So it must be that the valve is not shut."],
    "A, B": ["Answer: A and B"],
    "undetermined": ["Answer: undetermined", "Between (A) and (B), it cannot be determined."],
    "contradictory": ["contradictory"],
    None: [
        "Answer: A or B",
        "A hard question.",
        "Answer: E",
        "Answer: 7",
        "Not sure.",
        "(A) gives 0.2.\n(B) gives 0.7.",
        "It is not (A).",
    ],
}

SEVERAL = {
    "A, C": [
        "A, C",
        "Answer: A and C",
        "Answer: (A), (C)",
        "Answer: C,A",
        "Answer: AC",
        "Answer: 1, 3",
        "Answer: [1,3]",
        '{"answer": ["A", "C"]}',
        "The correct options are A and C.",
        "Answer: (A) a rise in price, (C) the pump runs dry",
        "Answer:\n- (A) a rise in price\n- (C) the pump runs dry",
        "(A) holds. (B) does not. (C) holds.",
        "Options A and C are correct.",
        "Answer: A, C\nB is wrong.",
    ],
    "A, B, D": ["Answer: A, B, and D", "Answer: 1,2,4"],
}


def cases(form, table):
    return [(form, text, answer) for answer, texts in table.items() for text in texts]


@pytest.mark.parametrize(
    ("form", "text", "expected"),
    cases(Form.YES_NO, VERDICTS)
    + cases(Form.NUMBER, NUMBERS)
    + cases(Form.CHOICE, CHOICES)
    + cases(Form.CHOICES, SEVERAL),
)
def test_the_stated_answer_is_found(form, text, expected):
    found = find_answer(text, form, OPTIONS)
    assert (found and str(found)) == expected


WORDED_NUMBERS = {
    "2 million": "2000000",
    "Answer: about $1.5 billion.": "1500000000",
    "Answer: three hundred thousand": "300000",
    "The answer is half a million.": "500000",
    "Answer: 45k": "45000",
    "Answer: 45 km": "45",
    "Answer: 2 to 3 million": "2000000 to 3000000",
    "Answer: between 500 and 2 thousand": "500 to 2000",
    "Answer: 1 in a million": "1e-06",
    "The chance is 1 in 2 million.": "5e-07",
    "Answer: 5 per thousand": "0.005",
    "Answer: 12 per 100,000": "0.00012",
    "Answer: 12 per hour": "12",
    "Answer: one in four": "0.25",
    "It is 0.3, the one in the table.": "0.3",
    "a decrease of 0.12": "-0.12",
    "P = 0.5 at first.\nAnswer: a decrease of 0.12": "-0.12",
    "P = 0.5 at first.\nAnswer: the drug reduces the risk by about 12%.": "-0.12",
    "P = 0.5 at first. So the drug raises the risk by 0.12.": "0.12",
    "The effect is a 12 percentage point drop.": "-0.12",
    "Answer: 0.12 (a decrease)": "-0.12",
    "The risk is 0.12 lower.": "-0.12",
    "Answer: a decrease of -0.12": "-0.12",
    "Answer: it falls by between 0.1 and 0.3": "-0.3 to -0.1",
    "It lowers costs and raises the risk by 0.12.": "0.12",
    "The chance is 0.38, a decrease of 0.12.": "0.38",
    "The risk falls to 0.38.": "0.38",
    "Answer: 0.3, lower than before": "0.3",
}


@pytest.mark.parametrize(("text", "expected"), WORDED_NUMBERS.items())
def test_words_give_a_number_its_scale_and_its_sign(text, expected):
    assert str(find_answer(text, Form.NUMBER)) == expected


@pytest.mark.parametrize(
    ("question", "value"),
    [
        ("By how much does the drug reduce the risk?", 0.12),
        ("What is the absolute reduction in risk?", 0.12),
        ("By how much does the risk rise or fall?", -0.12),
        ("What is the effect of the drug?", -0.12),
    ],
)
def test_a_fall_is_positive_when_its_size_is_asked_for(question, value):
    assert find_answer("It falls by 0.12.", Form.NUMBER, question=question).value == value


def test_options_that_are_numbers_are_not_taken_for_places():
    assert find_answer("Answer: 1", Form.CHOICE, ("2", "1", "0.5")).options == (1,)
    assert find_answer("Answer: 0.5", Form.CHOICE, ("2", "1", "0.5")).options == (2,)


def test_a_question_may_have_its_own_labels():
    assert find_answer("Answer: 0", Form.CHOICE, ("up", "down"), ("0", "1")).options == (0,)
    assert find_answer("(ii)", Form.CHOICE, ("up", "down"), ("i", "ii")).options == (1,)


def test_free_text_is_what_follows_the_announcement_or_else_all():
    assert str(find_answer("Hmm.\n**Answer:** lack of iron\nBye", Form.TEXT)) == "lack of iron"
    assert str(find_answer("<think>hmm</think>lack of iron", Form.TEXT)) == "lack of iron"
    assert str(find_answer("Answer: still water", Form.TEXT)) == "still water"
    assert str(find_answer('{"answer": "rust", "sure": true}', Form.TEXT)) == "rust"
    assert find_answer(" ", Form.TEXT) is None
    assert find_answer("I'm sorry, but I can't help with that.", Form.TEXT) is None


def test_no_jumble_of_replies_breaks_the_finder():
    rng = random.Random(0)
    tables = (VERDICTS, NUMBERS, CHOICES, SEVERAL)
    texts = [text for table in tables for each in table.values() for text in each]
    for _ in range(300):
        pieces = (text[rng.randrange(8) :][: rng.randrange(40)] for text in rng.sample(texts, 4))
        jumble = rng.choice(("", " ", "\n")).join(pieces)
        for form in Form:
            found = find_answer(jumble, form, OPTIONS)
            assert found is None or all(index < len(OPTIONS) for index in found.options)


def test_a_dotless_i_is_an_i():
    found = find_answer("(\N{LATIN SMALL LETTER DOTLESS I})", Form.CHOICE, ("up", "down"), "ij")
    assert found.options == (0,)


def test_an_llm_that_is_caught_in_a_loop_is_read_by_its_last_words():
    assert str(find_answer("yes " * 5000 + "so no", Form.YES_NO)) == "no"
