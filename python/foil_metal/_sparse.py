"""Sparse matrices on a device."""

from __future__ import annotations

from typing import Any

from ._array import Array, Shape, c_list
from ._native import ffi, items, lib
from ._operands import Call


class SparseMatrix:
    """A matrix in compressed sparse row form, from its entries in any order.

    Entries for one place add up. `matrix @ dense` gives a device array.
    """

    def __init__(self, shape: Shape, rows: Any, columns: Any, values: Any) -> None:
        call = Call(rows, columns, values)
        parts = map(call.handle, (rows, columns, values))
        self._session = call.session
        self._handle = call.session.make("sparse", lib.foil_sparse_from_coo, c_list(shape), *parts)

    def _part(self, getter: Any) -> Array:
        handle = lib.foil_array_retain(getter(self._handle))
        return Array(self._session, ffi.gc(handle, lib.foil_array_release))

    @property
    def shape(self) -> tuple[int, ...]:
        shape = lib.foil_sparse_shape(self._handle)
        return tuple(items(shape.size, shape.rank))

    @property
    def csr(self) -> tuple[Array, Array, Array]:
        """The values, their columns and the rows' offsets, in the order that SciPy takes."""
        return (
            self._part(lib.foil_sparse_values),
            self._part(lib.foil_sparse_columns).copy(),
            self._part(lib.foil_sparse_offsets).copy(),
        )

    def to_dense(self) -> Array:
        call = Call(self._part(lib.foil_sparse_values))
        return call.run(lib.foil_sparse_to_dense, call.output(), self._handle)

    def __matmul__(self, dense: Any) -> Array:
        call = Call(self._part(lib.foil_sparse_values))
        return call.run(lib.foil_sparse_matmul, call.output(), self._handle, call.handle(dense))

    def __repr__(self) -> str:
        return f"<SparseMatrix of shape {self.shape}>"
