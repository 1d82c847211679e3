"""The decorators of compiled functions. Machine code is made, and kept, only for those that Python calls."""

import inspect
import sys
from collections.abc import Callable
from functools import cache, cached_property, partial, update_wrapper, wraps
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import lower_builtin, type_callable

from odrace_ros.compiled.cache import MachineCode
from odrace_ros.compiled.compiler import Compiler, compile_part

F = TypeVar("F", bound=Callable[..., Any])

ANNOUNCEMENT = "odrace: compiling to machine code, for up to a minute. Later starts reuse it."


def entry_point(function: Callable[..., Any], **options: Any) -> Any:
    """numba's dispatcher for the function, with our compiler and cache."""
    dispatcher: Any = numba.njit(pipeline_class=Compiler, **options)(function)
    dispatcher._cache = MachineCode(function)
    return dispatcher


class Compiled:
    """A function that both Python and compiled code can call."""

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        update_wrapper(self, function)
        self.plain, self._options = function, {"error_model": "numpy", "no_cfunc_wrapper": True, **options}
        self._lowered = cache(partial(compile_part, function, self._options))
        type_callable(self)(lambda context: wraps(function)(lambda *types, **named: self._type(*types, **named)))
        lower_builtin(self, numba.types.VarArg(numba.types.Any))(self._emit_call)

    def __repr__(self) -> str:
        return self.plain.__name__

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.entry(*arguments, **named)

    @cached_property
    def entry(self) -> Any:
        return entry_point(self.plain, **self._options)

    def _type(self, *types: Any, **named: Any) -> Any:
        return self._lowered(inspect.signature(self.plain).bind(*types, **named).args).signature

    def _emit_call(self, context: Any, builder: Any, signature: Any, values: Any) -> Any:
        callee = self._lowered(signature.args)
        context.add_linking_libs([callee.library])
        return context.call_internal(builder, callee.fndesc, callee.signature, values)


def compiled(function: F) -> F:
    """Compile a function that allocates nothing, and so needs no reference counting."""
    return cast(F, Compiled(function, _nrt=False, forceinline=False))


def inlined(function: F) -> F:
    """As `compiled`, for the small functions of a hot loop."""
    return cast(F, Compiled(function, _nrt=False, forceinline=True))


def allocating(function: F) -> F:
    """Compile a function that makes arrays."""
    return cast(F, Compiled(function))


def concurrent(function: F) -> F:
    """As `compiled`, and other threads go on while it runs."""
    return cast(F, Compiled(function, _nrt=False, nogil=True))


class _Announcer(event.Listener):
    """Explains the wait, once, when the cache misses."""

    announced = False

    def on_start(self, started: Any) -> None:
        if not self.announced and started.data["dispatcher"].py_func.__module__.startswith("odrace_"):
            self.announced = True
            print(ANNOUNCEMENT, file=sys.stderr, flush=True)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
