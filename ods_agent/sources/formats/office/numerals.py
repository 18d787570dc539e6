"""The number of a clause or a list's item, in the numerals that its document asks for."""

_ROMAN = list(
    zip((1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1), "m cm d cd c xc l xl x ix v iv i".split(), strict=True)
)
_ALPHABETS = {
    "a": "abcdefghijklmnopqrstuvwxyz",
    "а": "абвгдежзиклмнопрстуфхцчшщыэюя",
    "①": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "甲": "甲乙丙丁戊己庚辛壬癸",
}
_CHINESE = {"一": " 一二三四五六七八九十", "壹": " 壹贰叁肆伍陆柒捌玖拾"}


def numeral(number: int, first: str) -> str:
    """`first` is how 1 is written, such as "a", "I" or "01". Any other numerals become digits."""
    if not first:
        return ""
    written, style = "", first.lower()
    if style == "i" and 0 < number < 4000:
        for value, letters in _ROMAN:
            count, number = divmod(number, value)
            written += letters * count
    elif (letters := _ALPHABETS.get(style, "")) and 0 < number <= len(letters) * (30 if style == "a" else 1):
        rounds, at = divmod(number - 1, len(letters))
        written = letters[at] * (rounds + 1)
    elif (digits := _CHINESE.get(style)) and 0 < number < 100:
        tens, ones = divmod(number, 10)
        written = (digits[tens] * (tens > 1) + digits[10] * (tens > 0) + digits[ones]).strip()
    elif style == "1st":
        return f"{number}{'th' if 10 < number % 100 < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
    else:
        return f"{number:02}" if style == "01" else str(number)
    return written.upper() if first.isupper() else written
