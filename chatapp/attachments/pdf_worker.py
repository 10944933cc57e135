"""Prints the text of the PDF on standard input, up to just past a given length."""

import faulthandler
import io
import sys

LOCKED = 3


def main() -> None:
    import pypdf  # here, so that the server never loads it

    # It ends itself, should the server be killed meanwhile.
    faulthandler.dump_traceback_later(2 * float(sys.argv[2]) + 1, exit=True)
    room = int(sys.argv[1])
    try:
        for page in pypdf.PdfReader(io.BytesIO(sys.stdin.buffer.read())).pages:
            text = page.extract_text() + "\n\n"
            sys.stdout.buffer.write(text.encode(errors="replace"))
            if (room := room - len(text)) < 0:
                break
    except pypdf.errors.FileNotDecryptedError:
        sys.exit(LOCKED)


if __name__ == "__main__":
    main()
