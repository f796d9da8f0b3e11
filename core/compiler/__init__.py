"""What compiles the kernels: the decorators, their cache, and the processor's bit and vector instructions."""
