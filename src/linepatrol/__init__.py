"""Find damaged insulators in drone photos of power lines.

Every command is a function here: `inspect` does a whole flight, `load_model().detect` one photo,
and `train` and `evaluate` make and score a model. Notes go to the logger `linepatrol`.
"""

# The names are imported on first use, so that `linepatrol --help` answers at once.
import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
