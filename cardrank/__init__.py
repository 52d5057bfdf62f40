"""A vectorised batch scorer for card hands: a table in, a ranked table out."""

import lazy_loader

from cardrank.version import VERSION

__version__ = VERSION

# Importing pandas takes longer than scoring a million hands, so each name that `__init__.pyi`
# lists is loaded on first use.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
