"""Word's codes for the ways of counting, [MS-OSHARED] 2.2.1.3. The rest count in digits."""

SYSTEMS = {
    1: "upperRoman", 2: "lowerRoman", 3: "upperLetter", 4: "lowerLetter", 5: "ordinal",
    6: "cardinalText", 7: "ordinalText", 9: "chicago", 10: "ideographDigital",
    11: "japaneseCounting", 12: "aiueo", 18: "decimalEnclosedCircle", 20: "aiueoFullWidth",
    22: "decimalZero", 23: "bullet", 24: "ganada", 25: "chosung", 28: "decimalEnclosedCircle",
    30: "ideographTraditional", 31: "ideographZodiac", 33: "taiwaneseCounting",
    35: "taiwaneseCounting", 37: "chineseCounting", 39: "chineseCounting", 46: "arabicAlpha",
    47: "hebrew2", 58: "russianLower", 59: "russianUpper", 255: "none",
}  # fmt: skip
