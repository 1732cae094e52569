{%- macro all(element) %}{{ cases|selectattr("1")|selectattr("1.0", "eq", element)|list|length }}{% endmacro -%}
<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="crucible" tests="{{ cases|length }}" failures="{{ all("failure") }}" errors="{{ all("error") }}" skipped="{{ all("skipped") }}" time="{{ seconds|round(3) }}">
  {%- for name, outcome in cases %}
    <testcase classname="crucible" name="{{ name }}">{% if outcome %}<{{ outcome[0] }} message="{{ outcome[1] }}"/>{% endif %}</testcase>
  {%- endfor %}
  </testsuite>
</testsuites>
