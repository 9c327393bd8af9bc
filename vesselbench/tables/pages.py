"""Web pages of one file each, which need no network. All text that goes into them is escaped."""

from jinja2 import Environment, PackageLoader, StrictUndefined


def render_page(template: str, **values: object) -> str:
    """Fill one of the templates."""
    environment = Environment(
        loader=PackageLoader("vesselbench.tables"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template(template).render(values)
