"""Text for a terminal. Other people's words go through here, so that they stay text."""

import re
from io import StringIO

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.text import Text

from resume_conformance.reports.text import printable

MIN_WIDTH = 60
MAX_WIDTH = 100
_UP_TO_AN_OPTION = re.compile(r""" ?(?:'[^']*'|"[^"]*"|(?! --).)+""", re.DOTALL)


class Sheet:
    """Collects lines of at most `width` columns. Only what must be copied may be longer."""

    def __init__(self, width: int, color: bool) -> None:
        self.width = max(MIN_WIDTH, min(width, MAX_WIDTH))
        self._output = StringIO()
        self._console = Console(
            file=self._output,
            width=self.width,
            height=25,  # Without a height, Rich ignores the width on a dumb terminal.
            color_system="standard" if color else None,
            force_terminal=color,
            force_jupyter=False,
        )

    def show(self, renderable: RenderableType) -> None:
        self._console.print(renderable)

    def gap(self) -> None:
        if self._output.tell():
            self._console.print()

    def say(self, text: str, style: str = "", indent: int = 0) -> None:
        if text:
            self.show(Padding.indent(Text(printable(text), style), indent))

    def heading(self, text: str, style: str = "bold") -> None:
        self.gap()
        self.say(text, style)

    def unwrapped(self, text: str, indent: int = 6) -> None:
        """For what is meant to be copied."""
        if text:
            self._console.print(Text(" " * indent + printable(text), "cyan"), soft_wrap=True)

    def command(self, text: str, indent: int = 6) -> None:
        """A long one is continued before an option, in a way that a shell reads alike."""
        line, *options = _UP_TO_AN_OPTION.findall(text) or [""]
        for option in options:
            if indent + len(f"{line}{option} \\") > self.width:
                self.unwrapped(f"{line} \\", indent)
                line = " "
            line += option
        self.unwrapped(line, indent)

    def __str__(self) -> str:
        return "".join(line.rstrip() + "\n" for line in self._output.getvalue().splitlines())
