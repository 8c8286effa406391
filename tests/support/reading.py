"""Works formulas out as a reader would, from the printed digits."""

import re
from fractions import Fraction


def worked(text):
    plain = re.sub(r"\[[\d,]+ terms: (.*?)\]", r"(\1)", text).replace("−", "-").replace("×", "*")
    return eval(re.sub(r"[\d.]+(e-?\d+)?", r"Fraction('\g<0>')", plain), {"Fraction": Fraction})


def check_lines(formula):
    for row in formula.rows[1::2]:
        text = str(row).strip().removeprefix("= ")
        if " = " in text:
            working, result = text.split(" = ")
            assert worked(working) == worked(result), text
        elif " ≈ " in text:
            working, result = map(worked, text.split(" ≈ "))
            assert working != result
            assert abs(working - result) <= 3 * Fraction(10) ** -formula.decimals, text
