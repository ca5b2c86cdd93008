"""The versions that exports and reports record."""

from rameau.analyzers.configured import ConfiguredAnalyzer
from rameau.analyzers.running import model_in_use
from rameau.cache.code_hashes import recalled, remember
from rameau.cache.digests import UNUSABLE, of_file
from rameau.plugin.extensions import Extension
from rameau.plugin.registry import Installed


def plugin_row(
    plugin: Installed[Extension], used: ConfiguredAnalyzer | None = None, with_model: bool = True
) -> tuple[object, ...]:
    """Return the `VERSION_COLUMNS` of a reader or a query, or of an analyzer as it is `used`."""
    checksum, dist = _checksum(used) if used and with_model else None, plugin.entry.dist
    named = (used.name, used.analyzer.item.job) if used else (plugin.item.name, None)
    versions = getattr(plugin.item, "version", 1), plugin.package, dist and dist.version
    return plugin.kind, *named, *versions, checksum


def _checksum(used: ConfiguredAnalyzer) -> str | None:
    """Return the checksum of an analyzer's model. The checksum of an installed model is cached."""
    file = None if used.model else used.analyzer.item.model
    state = of_file(file) if file else UNUSABLE
    if known := recalled(str(file), state):
        return known
    model = model_in_use(used)
    if model and state != UNUSABLE:  # Without a hash, a change of the file would go unnoticed.
        remember(str(file), state, model.checksum)
    return model.checksum if model else None
