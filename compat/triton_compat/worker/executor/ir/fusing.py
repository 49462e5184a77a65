"""Fuses each multiplication into the addition that uses it. A GPU's compiler may, and that leaves out a rounding."""

from collections.abc import Collection
from dataclasses import replace

from triton_compat.worker.executor.ir.syntax import Block, Operation, Value


def fuse_multiply_adds(region: list[Block], floats: Collection[str], products: dict[Value, Operation]) -> None:
    """Fuses in the types that `floats` names. `products` has the multiplications from outside this region."""
    for block in region:
        operations = []
        for operation in block.operations:
            for inner in operation.regions:
                fuse_multiply_adds(inner, floats, products)
            if operation.name == "arith.mulf" and operation.result_type().element.name in floats:
                products[operation.results[0]] = operation
            is_a_sum = operation.name in ("arith.addf", "arith.subf")
            if is_a_sum and any(operand in products for operand in operation.operands):
                operations += _fused(operation, products, block)
            else:
                operations.append(operation)
        block.operations = operations


def _fused(addition: Operation, products: dict[Value, Operation], block: Block) -> list[Operation]:
    left, right = addition.operands
    if left in products:
        operands, from_the_right = [*products[left].operands, right], 2
    else:
        operands, from_the_right = [*products[right].operands, left], 0
    if addition.name == "arith.addf":
        return [replace(addition, name="math.fma", operands=operands)]
    negation = replace(addition, name="arith.negf", operands=[operands[from_the_right]], results=[Value(block)])
    operands[from_the_right] = negation.results[0]
    return [negation, replace(addition, name="math.fma", operands=operands)]
