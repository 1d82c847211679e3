"""numba's compiler, set for short loops over records. No fastmath: a seed must give the same bits on every path."""

from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm
from numba import types
from numba.core import codegen, compiler, ir
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import build_definitions
from numba.core.registry import cpu_target
from numba.core.untyped_passes import GenericRewrites
from numba.extending import intrinsic


def _as_unsigned(kind: Any) -> Any:
    if isinstance(kind, types.Tuple | types.UniTuple):
        return types.Tuple([_as_unsigned(each) for each in kind.types])
    return types.uintp if isinstance(kind, types.Integer) else kind


@intrinsic
def _unsigned(typing_context: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return context.cast(builder, values[0], index, signature.return_type)

    return _as_unsigned(index)(index), emit


@register_pass(mutates_CFG=False, analysis_only=False)
class _ForwardIndices(FunctionPass):
    """A computed index never counts from the end, so none is tested for it. A constant, such as -1, still does."""

    _name = "odrace_forward_indices"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            block.body = [each for statement in block.body for each in self._rewritten(statement, block.scope)]
        state.func_ir._definitions = build_definitions(state.func_ir.blocks)
        return True

    def _rewritten(self, statement: Any, scope: Any) -> list[Any]:
        access = statement.value if isinstance(statement, ir.Assign) else statement
        if not (isinstance(access, ir.SetItem) or (isinstance(access, ir.Expr) and access.op == "getitem")):
            return [statement]
        place = statement.loc
        function, index = scope.redefine("$unsigned", place), scope.redefine("$index", place)
        call, access.index = ir.Expr.call(function, [access.index], (), place), index
        return [
            ir.Assign(ir.Global("unsigned", _unsigned, place), function, place),
            ir.Assign(call, index, place),
            statement,
        ]


class _Part(codegen.JITCodeLibrary):
    """Intermediate code. numba would optimise and assemble it, with all that it calls, and again in each caller."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Whole(codegen.JITCodeLibrary):
    """An entry point with all that it reaches. Most loops turn a few times, too few to repay unrolling or vectors."""

    def _optimize_final_module(self) -> None:
        tuning = llvm.create_pipeline_tuning_options(speed_level=3)
        tuning.loop_unrolling, tuning.loop_vectorization, tuning.slp_vectorization = False, False, True
        passes = llvm.create_pass_builder(self._codegen._tm, tuning)
        passes.getModulePassManager().run(self._final_module, passes)


class Compiler(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        if self.state.library is None:
            self.state.library = _Whole(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
            self.state.library.enable_object_caching()
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.add_pass_after(_ForwardIndices, GenericRewrites)
        pipeline.finalize()
        return [pipeline]


def compile_part(function: Callable[..., Any], options: dict[str, Any], arguments: tuple[Any, ...]) -> Any:
    """For other compiled code to call. Python cannot."""
    flags: Any = compiler.Flags()
    typing, target = cpu_target.typing_context, cpu_target.target_context
    cpu_target.options.parse_as_flags(flags, options | {"nopython": True, "no_cpython_wrapper": True})
    flags.no_compile = True
    library = _Part(target.codegen(), function.__qualname__)
    return compiler.compile_extra(typing, target, function, arguments, None, flags, {}, library, Compiler)
