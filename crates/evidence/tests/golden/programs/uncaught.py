"""Raises one exception while it handles another."""


def read_header(data: bytes) -> int:
    try:
        return data[8]
    except IndexError as error:
        raise ValueError(f"a header of {len(data)} bytes") from error


read_header(b"")
