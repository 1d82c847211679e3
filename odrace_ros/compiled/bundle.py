"""Records and arrays that compiled code reaches through one pointer.

A tuple of arrays would travel as seven words for each, through every call, and with strides that are not constants.
"""

from inspect import get_annotations
from typing import Any, ClassVar

import numpy as np
from numba import typeof, types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import NativeValue, infer_getattr, lower_getattr_generic, models, register_model, unbox

ENTRY = 3  # An address, and the lengths of up to two axes.


class BundleType(types.Type):
    def __init__(self, title: str, members: dict[str, Any]) -> None:
        self.members = members
        super().__init__(title)


class Bundle:
    """The base of a frozen dataclass of records and arrays in Fortran's order, each annotated with its numba type."""

    _numba_type_: ClassVar[BundleType]

    def __init_subclass__(cls) -> None:
        members = {name: hint.__metadata__[0] for name, hint in get_annotations(cls).items()}
        cls._numba_type_ = BundleType(cls.__name__, members)

    def __post_init__(self) -> None:
        table = np.zeros((len(vars(self)), ENTRY), np.intp)
        for entry, (name, member) in zip(table, vars(self).items(), strict=True):
            array, kind = member if member.ndim else member.base, self._numba_type_.members[name]
            assert array.flags.f_contiguous and typeof(array).dtype == (kind.dtype if member.ndim else kind)
            entry[: 1 + array.ndim] = array.ctypes.data, *array.shape
        vars(self).update(_table=table, _address=table.ctypes.data)


register_model(BundleType)(lambda manager, kind: models.PrimitiveModel(manager, kind, cgutils.intp_t.as_pointer()))


@unbox(BundleType)
def _unbox(kind: BundleType, bundle: Any, unboxer: Any) -> NativeValue:
    address = unboxer.pyapi.object_getattr_string(bundle, "_address")
    pointer = unboxer.pyapi.long_as_voidptr(address)
    unboxer.pyapi.decref(address)
    return NativeValue(unboxer.builder.bitcast(pointer, cgutils.intp_t.as_pointer()))


@infer_getattr
class _Members(AttributeTemplate):
    key = BundleType

    def generic_resolve(self, kind: BundleType, name: str) -> Any:  # type: ignore[override]
        return kind.members.get(name)


@lower_getattr_generic(BundleType)
def _emit_member(context: Any, builder: Any, kind: BundleType, table: Any, name: str) -> Any:
    def word(place: int) -> Any:
        value = builder.load(builder.gep(table, [cgutils.intp_t(list(kind.members).index(name) * ENTRY + place)]))
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
        return value

    member = kind.members[name]
    if isinstance(member, types.Record):
        return builder.inttoptr(word(0), context.get_value_type(member))
    array, size = (
        context.make_array(member)(context, builder),
        context.get_abi_sizeof(context.get_data_type(member.dtype)),
    )
    shape, strides = [word(1 + axis) for axis in range(member.ndim)], [cgutils.intp_t(size)]
    strides += [builder.mul(length, strides[0]) for length in shape[:-1]]
    data = builder.inttoptr(word(0), array.data.type)
    context.populate_array(array, data=data, shape=shape, strides=strides, itemsize=size, meminfo=None)
    return array._getvalue()
