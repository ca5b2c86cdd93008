"""The versions that exports and reports record."""

from rameau.analyzers.configured import ConfiguredAnalyzer
from rameau.analyzers.running import model_in_use
from rameau.plugin.extensions import Extension
from rameau.plugin.registry import Installed


def plugin_row(
    plugin: Installed[Extension], used: ConfiguredAnalyzer | None = None, with_model: bool = True
) -> tuple[object, ...]:
    """Return the `VERSION_COLUMNS` of a reader or a query, or of an analyzer as it is `used`."""
    model, dist = model_in_use(used) if used and with_model else None, plugin.entry.dist
    named = (used.name, used.analyzer.item.job) if used else (plugin.item.name, None)
    versions = getattr(plugin.item, "version", 1), plugin.package, dist and dist.version
    return plugin.kind, *named, *versions, model and model.checksum
