"""Turning the bytes of a user's file into text."""

import codecs

from linepatrol.core.errors import InputError

_WINDOWS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "ascii"),
    *("gb18030", "big5", *(f"cp{page}" for page in (874, 932, 949, *range(1250, 1259)))),
)


def encoding_of(content: bytes, is_xml: bool = False) -> str:
    """Unicode, or an encoding that Windows saves in. XML may declare any other."""
    import chardet

    among = None if is_xml else _WINDOWS
    guess = chardet.detect(content, max_bytes=len(content) + 1, include_encodings=among)
    return guess["encoding"] or "utf-8"


def is_unicode(encoding: str) -> bool:
    """Whether text in it is certain to have been read rightly."""
    return codecs.lookup(encoding).name.startswith(("utf", "ascii"))


def decode(content: bytes, encoding: str, source: object) -> str:
    try:
        return content.decode(encoding).removeprefix("\ufeff")
    except LookupError:
        raise InputError(f"'{encoding}' is not an encoding, such as cp1252 or gbk.") from None
    except UnicodeError:
        raise InputError(f"{source} is not text in {encoding}. Save it as UTF-8.") from None
