//! Small chat templates.

use crate::Seed;
use crate::shared::syntax::seeds;

const TURNS: &str = r"{% for message in messages %}
{{ '<' + message.role + '>' ~ message['content'] | trim + eos_token }}
{% endfor %}
{% if add_generation_prompt %}<assistant>{% endif %}
";

const TOOLS: &str = r#"{{- bos_token }}
{%- if tools is defined and tools | length > 0 %}
  {%- for tool in tools %}{{ tool.function | tojson(indent=2) }}{% endfor %}
{%- endif %}
{%- for message in messages[1:] %}
  {%- if message.tool_calls %}
    {{- message.tool_calls | map(attribute='id') | join(", ") }}
  {%- elif message.role in ['user', 'tool'] %}
    {{- message.content }}
  {%- else %}{{ loop.index0 % 2 }}{% endif %}
{%- endfor %}
"#;

const MACROS: &str = r"{# Each kind of block. #}
{% macro boxed(title, width=2) %}{{ title * width }}{{ caller(1.5) }}{% endmacro %}
{% call(scale) boxed('=') %}{{ -scale if scale is not none else 0 }}{% endcall %}
{% set ns = namespace(seen=0) %}
{% for key, value in {'a': 1, 'b': (2, 3)}.items() if key != 'c' %}
  {% set ns.seen = ns.seen + 1 %}
  {% if loop.first %}{% continue %}{% endif %}{% break %}
{% else %}empty{% endfor %}
{% set note %}{% filter upper %}done{% endfilter %}{% endset %}
{% generation %}{{ note[::-1] }}{% endgeneration %}
";

pub fn starter_seeds() -> Vec<Seed> {
    seeds(&[("turns", TURNS), ("tools", TOOLS)])
}

pub fn other_seeds() -> Vec<Seed> {
    seeds(&[("macros", MACROS)])
}
