from rameau.extensions import Reader
from rameau.hooks import hookimpl

__all__ = ["Reader", "hookimpl"]
