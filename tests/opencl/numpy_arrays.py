# SPDX-License-Identifier: MIT
"""PyOpenCL as it is commonly used, with kernels of its own making."""

import numpy as np
import pyopencl as cl
import pyopencl.array

context = cl.create_some_context(interactive=False)
assert context.devices[0].platform.name == "mfpga"
queue = cl.CommandQueue(context)
values = np.arange(50000, dtype=np.float32)
array = cl.array.to_device(queue, values)
program = cl.Program(context, "kernel void twice(global float *a) { a[get_global_id(0)] *= 2; }")
program.build().twice(queue, values.shape, None, array.data)
assert ((array + 3 * array).get() == 8 * values).all()
assert cl.array.max(array).get() == 2 * values.max()
