"""Templates that jinja2 parses, with the extensions that chat templates rely on."""

import jinja2
from driver import main
from jinja2.ext import Extension


class Generation(Extension):
    """The block that marks an assistant's own words."""

    tags = frozenset({"generation"})

    def parse(self, parser):
        next(parser.stream)
        return parser.parse_statements(("name:endgeneration",), drop_needle=True)


ENVIRONMENT = jinja2.Environment(extensions=["jinja2.ext.loopcontrols", Generation])

TEMPLATE = """Conversation:
{%- set system = messages | selectattr("role", "equalto", "system") | list %}
{% for message in messages if message.role is not in ["system"] -%}
    {{ loop.index }}. {{ message["content"].split("\\n")[-1] | default('…', true) }}
{% else %}{{ raise_exception('no messages') }}
{% endfor %}
"""


def write(folder):
    """jinja2 has no writer, so these are saved as an editor would, once it has parsed them."""
    ENVIRONMENT.parse(TEMPLATE)
    (folder / "unix.jinja").write_text(TEMPLATE, encoding="utf-8")
    (folder / "windows.jinja").write_text(
        TEMPLATE, encoding="utf-8-sig", newline="\r\n"
    )


def read(path):
    ENVIRONMENT.parse(path.read_text(encoding="utf-8"))


main(write, read)
