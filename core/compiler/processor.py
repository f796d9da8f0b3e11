"""What the processor that the kernels are compiled for can do. Numba's settings may name a lesser one than this."""

from numba import config
from numba.core import codegen

_LISTED = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
FEATURES = {feature.removeprefix("+") for feature in _LISTED.split(",") if feature.startswith("+")}
REGISTER_BYTES = 64 if "avx512bw" in FEATURES else 32 if "avx2" in FEATURES else 16
