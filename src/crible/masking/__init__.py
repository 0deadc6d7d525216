"""Finding secrets in any text, and hiding them before it is shown, stored or sent."""

from crible.masking.hiding import find_secrets, mask, mask_arguments, mask_named
from crible.masking.references import MASK
from crible.masking.search import Secret

__all__ = ["MASK", "Secret", "find_secrets", "mask", "mask_arguments", "mask_named"]
