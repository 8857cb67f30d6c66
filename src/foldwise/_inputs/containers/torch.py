"""PyTorch's tensors, as a training loop holds them."""

from typing import Any

import numpy as np

from foldwise._inputs.arrays import Array
from foldwise._inputs.containers import Container

_NUMPY_FLOATS = ("torch.float16", "torch.float32", "torch.float64")


class _Tensor(Container):
    def remedy(self) -> str | None:
        if self.source.is_cpu:
            return None
        return (
            f"{self.name} is a tensor on the device '{self.source.device}', but foldwise reads "
            "main memory. Move it to the CPU first, with .cpu()."
        )

    def _dense(self) -> Any:
        self.check_in_memory()
        if str(self.source.layout) != "torch.strided":
            raise TypeError(
                f"Sparse data was passed for {self.name}, but dense data is required. "
                "Convert the tensor with .to_dense()."
            )
        return self.source

    def array(self) -> Array:
        tensor = self._dense()
        if tensor.is_floating_point() and str(tensor.dtype) not in _NUMPY_FLOATS:
            tensor = tensor.detach().float()  # It holds bfloat16 and the 8-bit floats exactly.
        return np.asarray(tensor.numpy(force=True))  # A view, which leaves any gradient behind.

    def keeps_precision(self) -> bool:
        return True

    def bfloat16_bits(self) -> Array | None:
        if str(self.source.dtype) != "torch.bfloat16":
            return None
        import torch

        return np.asarray(self._dense().detach().resolve_neg().view(torch.int16)).view(np.uint16)


ADAPTERS = {"Tensor": _Tensor}
