<?xml version="1.0" encoding="utf-8"?>
<testsuites name="triton-compat">
<testsuite name="split_reduce" tests="33" failures="0" errors="9" skipped="0">
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits2-live1-head64-fp16-warps1-inline]" time="0.363"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 25, 0, 0, []]]'/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits2-live1-head64-fp16-warps1-materialized]" time="0.064"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 25, 0, 0, []]]'/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits2-live1-head64-fp16-warps1-advanced]" time="0.014"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 22, 0, 0, []]]'/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits7-live5-head80-fp32-warps4-inline]" time="0.014"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 32, 0, 0, []]]'/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits7-live5-head80-fp32-warps4-materialized]" time="0.060"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 32, 0, 0, []]]'/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits7-live5-head80-fp32-warps4-advanced]" time="0.017"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 29, 0, 0, []]]'/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits32-live32-head96-bf16-warps2-inline]" time="0.048"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 110, 0, 256, []]]'/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits32-live32-head96-bf16-warps2-materialized]" time="0.043"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 110, 0, 256, []]]'/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits32-live32-head96-bf16-warps2-advanced]" time="0.017"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 96, 0, 256, []]]'/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live107-head72-fp16-warps4-inline]" time="0.043"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 164, 0, 512, []]]'/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live107-head72-fp16-warps4-materialized]" time="0.019"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 162, 0, 512, []]]'/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live107-head72-fp16-warps4-advanced]" time="0.017"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 162, 0, 512, []]]'/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live2-head128-bf16-warps2-inline]" time="0.031"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 255, 72, 512, []]]'/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live2-head128-bf16-warps2-materialized]" time="0.020"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 255, 64, 512, []]]'/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live2-head128-bf16-warps2-advanced]" time="0.019"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 255, 72, 512, []]]'/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live107-head128-bf16-warps2-inline]" time="0.008"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 255, 72, 512, []]]'/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live107-head128-bf16-warps2-materialized]" time="0.008"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 255, 64, 512, []]]'/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live107-head128-bf16-warps2-advanced]" time="0.009"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 255, 72, 512, []]]'/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge_with_hadamard[splits8-live3-head64-fp32-warps1-inline]" time="0.167"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 54, 0, 0, []]]'/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge_with_hadamard[splits8-live3-head64-fp32-warps1-materialized]" time="0.038"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 54, 0, 0, []]]'/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge_with_hadamard[splits8-live3-head64-fp32-warps1-advanced]" time="0.026"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 46, 0, 0, []]]'/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge_with_hadamard[splits64-live50-head128-fp16-warps4-inline]" time="0.048"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 168, 0, 1024, []]]'/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge_with_hadamard[splits64-live50-head128-fp16-warps4-materialized]" time="0.035"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 168, 0, 1024, []]]'/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge_with_hadamard[splits64-live50-head128-fp16-warps4-advanced]" time="0.039"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 160, 0, 1024, []]]'/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_decode[splits2-live1-head64-fp16-warps1-inline]" time="0.156"><properties><property name="triton-compat.outcome" value="compile-error"/><property name="triton-compat.launches" value="0"/></properties><error type="compile-error" message="AttributeError(&quot;'float' object has no attribute 'type'&quot;)&#10;&#10;CompilationError: at 12:17:&#10;def _attend_split(&#10;    queries, keys, values, lengths, records, scale, capacity, keys_per_split,&#10;    HEAD: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr,&#10;):  # fmt: skip&#10;    split, head, token = tl.program_id(0), tl.program_id(1), tl.program_id(2)&#10;    row = token * tl.num_programs(1) + head&#10;    col = tl.arange(0, WIDTH)&#10;    query = tl.load(queries + row * HEAD + col, mask=col &lt; HEAD, other=0.0).to(tl.float32) * scale&#10;    first = split * keys_per_split&#10;    last = tl.minimum(first + keys_per_split, tl.load(lengths + token))&#10;&#10;    peak, mass = -float(&quot;inf&quot;), 0.0&#10;                 ^&#10;AttributeError(&quot;'float' object has no attribute 'type'&quot;)"/><system-out>kernels/split_reduce/test_decoding.py:62: in test_decode
    attended = decoding.decode(queries, keys, values, lengths, case.splits, spelling, case.warps)
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
kernels/split_reduce/decoding.py:124: in decode
    _attend_split[(splits, heads, tokens)](
../../cache/unpacked/triton-3.3.1-ba2fd93b47a21141/triton/runtime/jit.py:347: in &lt;lambda&gt;
    return lambda *args, **kwargs: self.run(grid=grid, warmup=False, *args, **kwargs)
                                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.1-ba2fd93b47a21141/triton/runtime/jit.py:569: in run
    kernel = self.compile(src, target=target, options=options.__dict__)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/compiling.py:27: in watched
    return compile_kernel(source, *arguments, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.1-ba2fd93b47a21141/triton/compiler/compiler.py:278: in compile
    module = src.make_ir(options, codegen_fns, module_map, context)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.1-ba2fd93b47a21141/triton/compiler/compiler.py:81: in make_ir
    return ast_to_ttir(self.fn, self, context=context, options=options, codegen_fns=codegen_fns,
E   triton.compiler.errors.CompilationError: at 12:17:
E   def _attend_split(
E       queries, keys, values, lengths, records, scale, capacity, keys_per_split,
E       HEAD: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr,
E   ):  # fmt: skip
E       split, head, token = tl.program_id(0), tl.program_id(1), tl.program_id(2)
E       row = token * tl.num_programs(1) + head
E       col = tl.arange(0, WIDTH)
E       query = tl.load(queries + row * HEAD + col, mask=col &lt; HEAD, other=0.0).to(tl.float32) * scale
E       first = split * keys_per_split
E       last = tl.minimum(first + keys_per_split, tl.load(lengths + token))
E   
E       peak, mass = -float("inf"), 0.0
E                    ^
E   AttributeError("'float' object has no attribute 'type'")</system-out></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_decode[splits2-live1-head64-fp16-warps1-materialized]" time="0.111"><properties><property name="triton-compat.outcome" value="compile-error"/><property name="triton-compat.launches" value="0"/></properties><error type="compile-error" message="AttributeError(&quot;'float' object has no attribute 'type'&quot;)&#10;&#10;CompilationError: at 12:17:&#10;def _attend_split(&#10;    queries, keys, values, lengths, records, scale, capacity, keys_per_split,&#10;    HEAD: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr,&#10;):  # fmt: skip&#10;    split, head, token = tl.program_id(0), tl.program_id(1), tl.program_id(2)&#10;    row = token * tl.num_programs(1) + head&#10;    col = tl.arange(0, WIDTH)&#10;    query = tl.load(queries + row * HEAD + col, mask=col &lt; HEAD, other=0.0).to(tl.float32) * scale&#10;    first = split * keys_per_split&#10;    last = tl.minimum(first + keys_per_split, tl.load(lengths + token))&#10;&#10;    peak, mass = -float(&quot;inf&quot;), 0.0&#10;                 ^&#10;AttributeError(&quot;'float' object has no attribute 'type'&quot;)"/><system-out>kernels/split_reduce/test_decoding.py:62: in test_decode
    attended = decoding.decode(queries, keys, values, lengths, case.splits, spelling, case.warps)
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
kernels/split_reduce/decoding.py:124: in decode
    _attend_split[(splits, heads, tokens)](
../../cache/unpacked/triton-3.3.1-ba2fd93b47a21141/triton/runtime/jit.py:347: in &lt;lambda&gt;
    return lambda *args, **kwargs: self.run(grid=grid, warmup=False, *args, **kwargs)
                                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.1-ba2fd93b47a21141/triton/runtime/jit.py:569: in run
    kernel = self.compile(src, target=target, options=options.__dict__)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/compiling.py:27: in watched
    return compile_kernel(source, *arguments, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.1-ba2fd93b47a21141/triton/compiler/compiler.py:278: in compile
    module = src.make_ir(options, codegen_fns, module_map, context)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.1-ba2fd93b47a21141/triton/compiler/compiler.py:81: in make_ir
    return ast_to_ttir(self.fn, self, context=context, options=options, codegen_fns=codegen_fns,
E   triton.compiler.errors.CompilationError: at 12:17:
E   def _attend_split(
E       queries, keys, values, lengths, records, scale, capacity, keys_per_split,
E       HEAD: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr,
E   ):  # fmt: skip
E       split, head, token = tl.program_id(0), tl.program_id(1), tl.program_id(2)
E       row = token * tl.num_programs(1) + head
E       col = tl.arange(0, WIDTH)
E       query = tl.load(queries + row * HEAD + col, mask=col &lt; HEAD, other=0.0).to(tl.float32) * scale
E       first = split * keys_per_split
E       last = tl.minimum(first + keys_per_split, tl.load(lengths + token))
E   
E       peak, mass = -float("inf"), 0.0
E                    ^
E   AttributeError("'float' object has no attribute 'type'")</system-out></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_decode[splits2-live1-head64-fp16-warps1-advanced]" time="0.116"><properties><property name="triton-compat.outcome" value="compile-error"/><property name="triton-compat.launches" value="0"/></properties><error type="compile-error" message="AttributeError(&quot;'float' object has no attribute 'type'&quot;)&#10;&#10;CompilationError: at 12:17:&#10;def _attend_split(&#10;    queries, keys, values, lengths, records, scale, capacity, keys_per_split,&#10;    HEAD: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr,&#10;):  # fmt: skip&#10;    split, head, token = tl.program_id(0), tl.program_id(1), tl.program_id(2)&#10;    row = token * tl.num_programs(1) + head&#10;    col = tl.arange(0, WIDTH)&#10;    query = tl.load(queries + row * HEAD + col, mask=col &lt; HEAD, other=0.0).to(tl.float32) * scale&#10;    first = split * keys_per_split&#10;    last = tl.minimum(first + keys_per_split, tl.load(lengths + token))&#10;&#10;    peak, mass = -float(&quot;inf&quot;), 0.0&#10;                 ^&#10;AttributeError(&quot;'float' object has no attribute 'type'&quot;)"/><system-out>kernels/split_reduce/test_decoding.py:62: in test_decode
    attended = decoding.decode(queries, keys, values, lengths, case.splits, spelling, case.warps)
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
kernels/split_reduce/decoding.py:124: in decode
    _attend_split[(splits, heads, tokens)](
../../cache/unpacked/triton-3.3.1-ba2fd93b47a21141/triton/runtime/jit.py:347: in &lt;lambda&gt;
    return lambda *args, **kwargs: self.run(grid=grid, warmup=False, *args, **kwargs)
                                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.1-ba2fd93b47a21141/triton/runtime/jit.py:569: in run
    kernel = self.compile(src, target=target, options=options.__dict__)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/compiling.py:27: in watched
    return compile_kernel(source, *arguments, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.1-ba2fd93b47a21141/triton/compiler/compiler.py:278: in compile
    module = src.make_ir(options, codegen_fns, module_map, context)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.1-ba2fd93b47a21141/triton/compiler/compiler.py:81: in make_ir
    return ast_to_ttir(self.fn, self, context=context, options=options, codegen_fns=codegen_fns,
E   triton.compiler.errors.CompilationError: at 12:17:
E   def _attend_split(
E       queries, keys, values, lengths, records, scale, capacity, keys_per_split,
E       HEAD: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr,
E   ):  # fmt: skip
E       split, head, token = tl.program_id(0), tl.program_id(1), tl.program_id(2)
E       row = token * tl.num_programs(1) + head
E       col = tl.arange(0, WIDTH)
E       query = tl.load(queries + row * HEAD + col, mask=col &lt; HEAD, other=0.0).to(tl.float32) * scale
E       first = split * keys_per_split
E       last = tl.minimum(first + keys_per_split, tl.load(lengths + token))
E   
E       peak, mass = -float("inf"), 0.0
E                    ^
E   AttributeError("'float' object has no attribute 'type'")</system-out></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_decode[splits7-live5-head80-fp32-warps4-inline]" time="0.120"><properties><property name="triton-compat.outcome" value="compile-error"/><property name="triton-compat.launches" value="0"/></properties><error type="compile-error" message="AttributeError(&quot;'float' object has no attribute 'type'&quot;)&#10;&#10;CompilationError: at 12:17:&#10;def _attend_split(&#10;    queries, keys, values, lengths, records, scale, capacity, keys_per_split,&#10;    HEAD: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr,&#10;):  # fmt: skip&#10;    split, head, token = tl.program_id(0), tl.program_id(1), tl.program_id(2)&#10;    row = token * tl.num_programs(1) + head&#10;    col = tl.arange(0, WIDTH)&#10;    query = tl.load(queries + row * HEAD + col, mask=col &lt; HEAD, other=0.0).to(tl.float32) * scale&#10;    first = split * keys_per_split&#10;    last = tl.minimum(first + keys_per_split, tl.load(lengths + token))&#10;&#10;    peak, mass = -float(&quot;inf&quot;), 0.0&#10;                 ^&#10;AttributeError(&quot;'float' object has no attribute 'type'&quot;)"/><system-out>kernels/split_reduce/test_decoding.py:62: in test_decode
    attended = decoding.decode(queries, keys, values, lengths, case.splits, spelling, case.warps)
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
kernels/split_reduce/decoding.py:124: in decode
    _attend_split[(splits, heads, tokens)](
../../cache/unpacked/triton-3.3.1-ba2fd93b47a21141/triton/runtime/jit.py:347: in &lt;lambda&gt;
    return lambda *args, **kwargs: self.run(grid=grid, warmup=False, *args, **kwargs)
                                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.1-ba2fd93b47a21141/triton/runtime/jit.py:569: in run
    kernel = self.compile(src, target=target, options=options.__dict__)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/compiling.py:27: in watched
    return compile_kernel(source, *arguments, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.1-ba2fd93b47a21141/triton/compiler/compiler.py:278: in compile
    module = src.make_ir(options, codegen_fns, module_map, context)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.1-ba2fd93b47a21141/triton/compiler/compiler.py:81: in make_ir
    return ast_to_ttir(self.fn, self, context=context, options=options, codegen_fns=codegen_fns,
E   triton.compiler.errors.CompilationError: at 12:17:
E   def _attend_split(
E       queries, keys, values, lengths, records, scale, capacity, keys_per_split,
E       HEAD: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr,
E   ):  # fmt: skip
E       split, head, token = tl.program_id(0), tl.program_id(1), tl.program_id(2)
E       row = token * tl.num_programs(1) + head
E       col = tl.arange(0, WIDTH)
E       query = tl.load(queries + row * HEAD + col, mask=col &lt; HEAD, other=0.0).to(tl.float32) * scale
E       first = split * keys_per_split
E       last = tl.minimum(first + keys_per_split, tl.load(lengths + token))
E   
E       peak, mass = -float("inf"), 0.0
E                    ^
E   AttributeError("'float' object has no attribute 'type'")</system-out></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_decode[splits7-live5-head80-fp32-warps4-materialized]" time="0.128"><properties><property name="triton-compat.outcome" value="compile-error"/><property name="triton-compat.launches" value="0"/></properties><error type="compile-error" message="AttributeError(&quot;'float' object has no attribute 'type'&quot;)&#10;&#10;CompilationError: at 12:17:&#10;def _attend_split(&#10;    queries, keys, values, lengths, records, scale, capacity, keys_per_split,&#10;    HEAD: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr,&#10;):  # fmt: skip&#10;    split, head, token = tl.program_id(0), tl.program_id(1), tl.program_id(2)&#10;    row = token * tl.num_programs(1) + head&#10;    col = tl.arange(0, WIDTH)&#10;    query = tl.load(queries + row * HEAD + col, mask=col &lt; HEAD, other=0.0).to(tl.float32) * scale&#10;    first = split * keys_per_split&#10;    last = tl.minimum(first + keys_per_split, tl.load(lengths + token))&#10;&#10;    peak, mass = -float(&quot;inf&quot;), 0.0&#10;                 ^&#10;AttributeError(&quot;'float' object has no attribute 'type'&quot;)"/><system-out>kernels/split_reduce/test_decoding.py:62: in test_decode
    attended = decoding.decode(queries, keys, values, lengths, case.splits, spelling, case.warps)
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
kernels/split_reduce/decoding.py:124: in decode
    _attend_split[(splits, heads, tokens)](
../../cache/unpacked/triton-3.3.1-ba2fd93b47a21141/triton/runtime/jit.py:347: in &lt;lambda&gt;
    return lambda *args, **kwargs: self.run(grid=grid, warmup=False, *args, **kwargs)
                                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.1-ba2fd93b47a21141/triton/runtime/jit.py:569: in run
    kernel = self.compile(src, target=target, options=options.__dict__)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/compiling.py:27: in watched
    return compile_kernel(source, *arguments, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.1-ba2fd93b47a21141/triton/compiler/compiler.py:278: in compile
    module = src.make_ir(options, codegen_fns, module_map, context)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.1-ba2fd93b47a21141/triton/compiler/compiler.py:81: in make_ir
    return ast_to_ttir(self.fn, self, context=context, options=options, codegen_fns=codegen_fns,
E   triton.compiler.errors.CompilationError: at 12:17:
E   def _attend_split(
E       queries, keys, values, lengths, records, scale, capacity, keys_per_split,
E       HEAD: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr,
E   ):  # fmt: skip
E       split, head, token = tl.program_id(0), tl.program_id(1), tl.program_id(2)
E       row = token * tl.num_programs(1) + head
E       col = tl.arange(0, WIDTH)
E       query = tl.load(queries + row * HEAD + col, mask=col &lt; HEAD, other=0.0).to(tl.float32) * scale
E       first = split * keys_per_split
E       last = tl.minimum(first + keys_per_split, tl.load(lengths + token))
E   
E       peak, mass = -float("inf"), 0.0
E                    ^
E   AttributeError("'float' object has no attribute 'type'")</system-out></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_decode[splits7-live5-head80-fp32-warps4-advanced]" time="0.112"><properties><property name="triton-compat.outcome" value="compile-error"/><property name="triton-compat.launches" value="0"/></properties><error type="compile-error" message="AttributeError(&quot;'float' object has no attribute 'type'&quot;)&#10;&#10;CompilationError: at 12:17:&#10;def _attend_split(&#10;    queries, keys, values, lengths, records, scale, capacity, keys_per_split,&#10;    HEAD: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr,&#10;):  # fmt: skip&#10;    split, head, token = tl.program_id(0), tl.program_id(1), tl.program_id(2)&#10;    row = token * tl.num_programs(1) + head&#10;    col = tl.arange(0, WIDTH)&#10;    query = tl.load(queries + row * HEAD + col, mask=col &lt; HEAD, other=0.0).to(tl.float32) * scale&#10;    first = split * keys_per_split&#10;    last = tl.minimum(first + keys_per_split, tl.load(lengths + token))&#10;&#10;    peak, mass = -float(&quot;inf&quot;), 0.0&#10;                 ^&#10;AttributeError(&quot;'float' object has no attribute 'type'&quot;)"/><system-out>kernels/split_reduce/test_decoding.py:62: in test_decode
    attended = decoding.decode(queries, keys, values, lengths, case.splits, spelling, case.warps)
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
kernels/split_reduce/decoding.py:124: in decode
    _attend_split[(splits, heads, tokens)](
../../cache/unpacked/triton-3.3.1-ba2fd93b47a21141/triton/runtime/jit.py:347: in &lt;lambda&gt;
    return lambda *args, **kwargs: self.run(grid=grid, warmup=False, *args, **kwargs)
                                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.1-ba2fd93b47a21141/triton/runtime/jit.py:569: in run
    kernel = self.compile(src, target=target, options=options.__dict__)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/compiling.py:27: in watched
    return compile_kernel(source, *arguments, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.1-ba2fd93b47a21141/triton/compiler/compiler.py:278: in compile
    module = src.make_ir(options, codegen_fns, module_map, context)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.1-ba2fd93b47a21141/triton/compiler/compiler.py:81: in make_ir
    return ast_to_ttir(self.fn, self, context=context, options=options, codegen_fns=codegen_fns,
E   triton.compiler.errors.CompilationError: at 12:17:
E   def _attend_split(
E       queries, keys, values, lengths, records, scale, capacity, keys_per_split,
E       HEAD: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr,
E   ):  # fmt: skip
E       split, head, token = tl.program_id(0), tl.program_id(1), tl.program_id(2)
E       row = token * tl.num_programs(1) + head
E       col = tl.arange(0, WIDTH)
E       query = tl.load(queries + row * HEAD + col, mask=col &lt; HEAD, other=0.0).to(tl.float32) * scale
E       first = split * keys_per_split
E       last = tl.minimum(first + keys_per_split, tl.load(lengths + token))
E   
E       peak, mass = -float("inf"), 0.0
E                    ^
E   AttributeError("'float' object has no attribute 'type'")</system-out></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_decode[splits16-live13-head128-bf16-warps2-inline]" time="0.124"><properties><property name="triton-compat.outcome" value="compile-error"/><property name="triton-compat.launches" value="0"/></properties><error type="compile-error" message="AttributeError(&quot;'float' object has no attribute 'type'&quot;)&#10;&#10;CompilationError: at 12:17:&#10;def _attend_split(&#10;    queries, keys, values, lengths, records, scale, capacity, keys_per_split,&#10;    HEAD: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr,&#10;):  # fmt: skip&#10;    split, head, token = tl.program_id(0), tl.program_id(1), tl.program_id(2)&#10;    row = token * tl.num_programs(1) + head&#10;    col = tl.arange(0, WIDTH)&#10;    query = tl.load(queries + row * HEAD + col, mask=col &lt; HEAD, other=0.0).to(tl.float32) * scale&#10;    first = split * keys_per_split&#10;    last = tl.minimum(first + keys_per_split, tl.load(lengths + token))&#10;&#10;    peak, mass = -float(&quot;inf&quot;), 0.0&#10;                 ^&#10;AttributeError(&quot;'float' object has no attribute 'type'&quot;)"/><system-out>kernels/split_reduce/test_decoding.py:62: in test_decode
    attended = decoding.decode(queries, keys, values, lengths, case.splits, spelling, case.warps)
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
kernels/split_reduce/decoding.py:124: in decode
    _attend_split[(splits, heads, tokens)](
../../cache/unpacked/triton-3.3.1-ba2fd93b47a21141/triton/runtime/jit.py:347: in &lt;lambda&gt;
    return lambda *args, **kwargs: self.run(grid=grid, warmup=False, *args, **kwargs)
                                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.1-ba2fd93b47a21141/triton/runtime/jit.py:569: in run
    kernel = self.compile(src, target=target, options=options.__dict__)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/compiling.py:27: in watched
    return compile_kernel(source, *arguments, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.1-ba2fd93b47a21141/triton/compiler/compiler.py:278: in compile
    module = src.make_ir(options, codegen_fns, module_map, context)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.1-ba2fd93b47a21141/triton/compiler/compiler.py:81: in make_ir
    return ast_to_ttir(self.fn, self, context=context, options=options, codegen_fns=codegen_fns,
E   triton.compiler.errors.CompilationError: at 12:17:
E   def _attend_split(
E       queries, keys, values, lengths, records, scale, capacity, keys_per_split,
E       HEAD: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr,
E   ):  # fmt: skip
E       split, head, token = tl.program_id(0), tl.program_id(1), tl.program_id(2)
E       row = token * tl.num_programs(1) + head
E       col = tl.arange(0, WIDTH)
E       query = tl.load(queries + row * HEAD + col, mask=col &lt; HEAD, other=0.0).to(tl.float32) * scale
E       first = split * keys_per_split
E       last = tl.minimum(first + keys_per_split, tl.load(lengths + token))
E   
E       peak, mass = -float("inf"), 0.0
E                    ^
E   AttributeError("'float' object has no attribute 'type'")</system-out></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_decode[splits16-live13-head128-bf16-warps2-materialized]" time="0.112"><properties><property name="triton-compat.outcome" value="compile-error"/><property name="triton-compat.launches" value="0"/></properties><error type="compile-error" message="AttributeError(&quot;'float' object has no attribute 'type'&quot;)&#10;&#10;CompilationError: at 12:17:&#10;def _attend_split(&#10;    queries, keys, values, lengths, records, scale, capacity, keys_per_split,&#10;    HEAD: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr,&#10;):  # fmt: skip&#10;    split, head, token = tl.program_id(0), tl.program_id(1), tl.program_id(2)&#10;    row = token * tl.num_programs(1) + head&#10;    col = tl.arange(0, WIDTH)&#10;    query = tl.load(queries + row * HEAD + col, mask=col &lt; HEAD, other=0.0).to(tl.float32) * scale&#10;    first = split * keys_per_split&#10;    last = tl.minimum(first + keys_per_split, tl.load(lengths + token))&#10;&#10;    peak, mass = -float(&quot;inf&quot;), 0.0&#10;                 ^&#10;AttributeError(&quot;'float' object has no attribute 'type'&quot;)"/><system-out>kernels/split_reduce/test_decoding.py:62: in test_decode
    attended = decoding.decode(queries, keys, values, lengths, case.splits, spelling, case.warps)
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
kernels/split_reduce/decoding.py:124: in decode
    _attend_split[(splits, heads, tokens)](
../../cache/unpacked/triton-3.3.1-ba2fd93b47a21141/triton/runtime/jit.py:347: in &lt;lambda&gt;
    return lambda *args, **kwargs: self.run(grid=grid, warmup=False, *args, **kwargs)
                                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.1-ba2fd93b47a21141/triton/runtime/jit.py:569: in run
    kernel = self.compile(src, target=target, options=options.__dict__)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/compiling.py:27: in watched
    return compile_kernel(source, *arguments, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.1-ba2fd93b47a21141/triton/compiler/compiler.py:278: in compile
    module = src.make_ir(options, codegen_fns, module_map, context)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.1-ba2fd93b47a21141/triton/compiler/compiler.py:81: in make_ir
    return ast_to_ttir(self.fn, self, context=context, options=options, codegen_fns=codegen_fns,
E   triton.compiler.errors.CompilationError: at 12:17:
E   def _attend_split(
E       queries, keys, values, lengths, records, scale, capacity, keys_per_split,
E       HEAD: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr,
E   ):  # fmt: skip
E       split, head, token = tl.program_id(0), tl.program_id(1), tl.program_id(2)
E       row = token * tl.num_programs(1) + head
E       col = tl.arange(0, WIDTH)
E       query = tl.load(queries + row * HEAD + col, mask=col &lt; HEAD, other=0.0).to(tl.float32) * scale
E       first = split * keys_per_split
E       last = tl.minimum(first + keys_per_split, tl.load(lengths + token))
E   
E       peak, mass = -float("inf"), 0.0
E                    ^
E   AttributeError("'float' object has no attribute 'type'")</system-out></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_decode[splits16-live13-head128-bf16-warps2-advanced]" time="0.112"><properties><property name="triton-compat.outcome" value="compile-error"/><property name="triton-compat.launches" value="0"/></properties><error type="compile-error" message="AttributeError(&quot;'float' object has no attribute 'type'&quot;)&#10;&#10;CompilationError: at 12:17:&#10;def _attend_split(&#10;    queries, keys, values, lengths, records, scale, capacity, keys_per_split,&#10;    HEAD: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr,&#10;):  # fmt: skip&#10;    split, head, token = tl.program_id(0), tl.program_id(1), tl.program_id(2)&#10;    row = token * tl.num_programs(1) + head&#10;    col = tl.arange(0, WIDTH)&#10;    query = tl.load(queries + row * HEAD + col, mask=col &lt; HEAD, other=0.0).to(tl.float32) * scale&#10;    first = split * keys_per_split&#10;    last = tl.minimum(first + keys_per_split, tl.load(lengths + token))&#10;&#10;    peak, mass = -float(&quot;inf&quot;), 0.0&#10;                 ^&#10;AttributeError(&quot;'float' object has no attribute 'type'&quot;)"/><system-out>kernels/split_reduce/test_decoding.py:62: in test_decode
    attended = decoding.decode(queries, keys, values, lengths, case.splits, spelling, case.warps)
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
kernels/split_reduce/decoding.py:124: in decode
    _attend_split[(splits, heads, tokens)](
../../cache/unpacked/triton-3.3.1-ba2fd93b47a21141/triton/runtime/jit.py:347: in &lt;lambda&gt;
    return lambda *args, **kwargs: self.run(grid=grid, warmup=False, *args, **kwargs)
                                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.1-ba2fd93b47a21141/triton/runtime/jit.py:569: in run
    kernel = self.compile(src, target=target, options=options.__dict__)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/compiling.py:27: in watched
    return compile_kernel(source, *arguments, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.1-ba2fd93b47a21141/triton/compiler/compiler.py:278: in compile
    module = src.make_ir(options, codegen_fns, module_map, context)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.1-ba2fd93b47a21141/triton/compiler/compiler.py:81: in make_ir
    return ast_to_ttir(self.fn, self, context=context, options=options, codegen_fns=codegen_fns,
E   triton.compiler.errors.CompilationError: at 12:17:
E   def _attend_split(
E       queries, keys, values, lengths, records, scale, capacity, keys_per_split,
E       HEAD: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr,
E   ):  # fmt: skip
E       split, head, token = tl.program_id(0), tl.program_id(1), tl.program_id(2)
E       row = token * tl.num_programs(1) + head
E       col = tl.arange(0, WIDTH)
E       query = tl.load(queries + row * HEAD + col, mask=col &lt; HEAD, other=0.0).to(tl.float32) * scale
E       first = split * keys_per_split
E       last = tl.minimum(first + keys_per_split, tl.load(lengths + token))
E   
E       peak, mass = -float("inf"), 0.0
E                    ^
E   AttributeError("'float' object has no attribute 'type'")</system-out></testcase>
</testsuite>
<testsuite name="rope" tests="31" failures="0" errors="1" skipped="0">
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens1-head128-fp16-interleaved]" time="0.398"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 166, 0, 0, []]]'/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens1-head128-fp16-half-split]" time="0.019"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 96, 0, 17408, []]]'/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens1-head80-fp32-interleaved]" time="0.032"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 96, 0, 0, []]]'/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens1-head80-fp32-half-split]" time="0.018"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 150, 0, 17408, []]]'/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens63-head128-fp16-interleaved]" time="0.010"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 166, 0, 0, []]]'/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens63-head128-fp16-half-split]" time="0.011"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 96, 0, 17408, []]]'/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens63-head80-fp32-interleaved]" time="0.009"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 96, 0, 0, []]]'/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens63-head80-fp32-half-split]" time="0.008"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 150, 0, 17408, []]]'/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens64-head128-fp16-interleaved]" time="0.009"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 166, 0, 0, []]]'/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens64-head128-fp16-half-split]" time="0.008"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 96, 0, 17408, []]]'/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens64-head80-fp32-interleaved]" time="0.007"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 96, 0, 0, []]]'/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens64-head80-fp32-half-split]" time="0.009"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 150, 0, 17408, []]]'/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens65-head128-fp16-interleaved]" time="0.009"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 166, 0, 0, []]]'/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens65-head128-fp16-half-split]" time="0.008"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 96, 0, 17408, []]]'/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens65-head80-fp32-interleaved]" time="0.009"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 96, 0, 0, []]]'/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens65-head80-fp32-half-split]" time="0.008"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 150, 0, 17408, []]]'/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens777-head128-fp16-interleaved]" time="0.051"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 166, 0, 0, []]]'/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens777-head128-fp16-half-split]" time="0.008"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 96, 0, 17408, []]]'/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens777-head80-fp32-interleaved]" time="0.013"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 96, 0, 0, []]]'/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens777-head80-fp32-half-split]" time="0.010"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 150, 0, 17408, []]]'/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens1-inline]" time="0.207"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_project_and_rotate", 124, 0, 40960, []]]'/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens1-materialized]" time="0.019"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_project_and_rotate", 124, 0, 40960, []]]'/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens63-inline]" time="0.043"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_project_and_rotate", 124, 0, 40960, []]]'/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens63-materialized]" time="0.010"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_project_and_rotate", 124, 0, 40960, []]]'/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens64-inline]" time="0.008"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_project_and_rotate", 124, 0, 40960, []]]'/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens64-materialized]" time="0.015"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_project_and_rotate", 124, 0, 40960, []]]'/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens65-inline]" time="0.012"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_project_and_rotate", 124, 0, 40960, []]]'/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens65-materialized]" time="0.011"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_project_and_rotate", 124, 0, 40960, []]]'/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens777-inline]" time="0.015"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_project_and_rotate", 124, 0, 40960, []]]'/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens777-materialized]" time="0.013"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_project_and_rotate", 124, 0, 40960, []]]'/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_unmasked_table_read[tokens65]" time="0.025"><properties><property name="triton-compat.outcome" value="memory-fault"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.control" value="memory-fault"/><property name="triton-compat.kernels" value='[["_project_and_rotate", 122, 0, 40960, []]]'/></properties><error type="memory-fault" message="_project_and_rotate: Invalid __global__ read of size 16 bytes, at rotary.py:62&#10;    by thread (96,0,0) in block (1,0,0) Access to 0x7fe808839e00 is out of bounds and is 1,536 bytes before the nearest allocation at 0x7fe80883a400 of size 133,120 bytes (256 such accesses)"/><system-out>kernels/rope/test_rotary.py:37: in test_unmasked_table_read
    check_fused(tokens, "inline", mask_table=False)
kernels/rope/test_rotary.py:16: in check_fused
    assert_close(projected, reference.project_and_rotate(x, weight, table, query_and_key_heads))
E   AssertionError: 192 of 16,640 elements are NaN on one side only; first at [64, 0, 0]: nan, expected -10.6226</system-out></testcase>
</testsuite>
<testsuite name="paged_attention" tests="5" failures="1" errors="1" skipped="0">
<testcase classname="kernels/paged_attention/test_prefill.py" name="test_paged_equals_contiguous[tokens200]" time="0.809"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="2"/><property name="triton-compat.kernels" value='[["_attend", 188, 0, 81920, []]]'/></properties></testcase>
<testcase classname="kernels/paged_attention/test_prefill.py" name="test_paged_equals_contiguous[tokens4096]" time="0.029"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="2"/><property name="triton-compat.kernels" value='[["_attend", 188, 0, 81920, []]]'/></properties></testcase>
<testcase classname="kernels/paged_attention/test_prefill.py" name="test_paged_equals_contiguous[tokens32768]" time="0.188"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="2"/><property name="triton-compat.kernels" value='[["_attend", 188, 0, 81920, []]]'/></properties></testcase>
<testcase classname="kernels/paged_attention/test_prefill.py" name="test_32_bit_offsets[tokens32768]" time="0.551"><properties><property name="triton-compat.outcome" value="memory-fault"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.control" value="wrong-result memory-fault"/><property name="triton-compat.kernels" value='[["_attend", 187, 0, 81920, []]]'/></properties><error type="memory-fault" message="_attend: Invalid __global__ read of size 16 bytes, at attention.py:41&#10;    by thread (96,0,0) in block (34,0,0) Access to 0x7f1585a06000 is out of bounds and is 3,495,927,808 bytes before the nearest allocation at 0x7f1656000000 of size 536,870,912 bytes (256 such accesses)&#10;&#10;Without memcheck it is memory-fault: _attend, launched at kernels/paged_attention/attention.py:68 on a grid of (313, 64, 3): CUDA error: an illegal memory access was encountered"/><system-out>kernels/paged_attention/test_prefill.py:74: in test_32_bit_offsets
    check(batch, wide_offsets=False)
kernels/paged_attention/test_prefill.py:56: in check
    pytest.fail(f"{int((~paged.isfinite()).sum()):,} of {paged.numel():,} elements are not finite")
E   Failed: 229,113,856 of 268,435,456 elements are not finite</system-out></testcase>
<testcase classname="kernels/paged_attention/test_prefill.py" name="test_stale_rows[tokens200]" time="0.444"><properties><property name="triton-compat.outcome" value="wrong-result"/><property name="triton-compat.launches" value="2"/><property name="triton-compat.control" value="wrong-result"/><property name="triton-compat.kernels" value='[["_attend", 188, 0, 81920, []], ["_attend", 188, 0, 81920, []]]'/></properties><failure type="wrong-result" message="Failed: 4,096 of 102,400 elements are not finite"/><system-out>kernels/paged_attention/test_prefill.py:80: in test_stale_rows
    check(batch, mask_unused_rows=False)
kernels/paged_attention/test_prefill.py:56: in check
    pytest.fail(f"{int((~paged.isfinite()).sum()):,} of {paged.numel():,} elements are not finite")
E   Failed: 4,096 of 102,400 elements are not finite</system-out></testcase>
</testsuite>
<testsuite name="chunked_prefill" tests="6" failures="1" errors="0" skipped="0">
<testcase classname="kernels/chunked_prefill/test_chunks.py" name="test_chunked_equals_whole[tokens32]" time="1.170"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="12"/><property name="triton-compat.kernels" value='[["_rotate", 96, 0, 17408, []], ["_attend", 188, 0, 81920, []]]'/></properties></testcase>
<testcase classname="kernels/chunked_prefill/test_chunks.py" name="test_chunked_equals_whole[tokens511]" time="0.099"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="12"/><property name="triton-compat.kernels" value='[["_rotate", 96, 0, 17408, []], ["_attend", 188, 0, 81920, []]]'/></properties></testcase>
<testcase classname="kernels/chunked_prefill/test_chunks.py" name="test_chunked_equals_whole[tokens512]" time="0.046"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="12"/><property name="triton-compat.kernels" value='[["_rotate", 96, 0, 17408, []], ["_attend", 188, 0, 81920, []]]'/></properties></testcase>
<testcase classname="kernels/chunked_prefill/test_chunks.py" name="test_chunked_equals_whole[tokens513]" time="0.114"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="18"/><property name="triton-compat.kernels" value='[["_rotate", 96, 0, 17408, []], ["_attend", 188, 0, 81920, []]]'/></properties></testcase>
<testcase classname="kernels/chunked_prefill/test_chunks.py" name="test_chunked_equals_whole[tokens1500]" time="0.079"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="24"/><property name="triton-compat.kernels" value='[["_rotate", 96, 0, 17408, []], ["_attend", 188, 0, 81920, []]]'/></properties></testcase>
<testcase classname="kernels/chunked_prefill/test_chunks.py" name="test_batch_axis_on_the_wrong_side[tokens513]" time="5.485"><properties><property name="triton-compat.outcome" value="wrong-result"/><property name="triton-compat.launches" value="18"/><property name="triton-compat.control" value="wrong-result"/><property name="triton-compat.kernels" value='[["_rotate", 96, 0, 17408, []], ["_attend", 188, 0, 81920, []]]'/></properties><failure type="wrong-result" message="AssertionError: 65,441 of 65,664 elements are off, by up to 5.53 against a limit of 0.00859; first at [1, 0]: 2.7832, expected 2.27344"/><system-out>kernels/chunked_prefill/test_chunks.py:23: in test_batch_axis_on_the_wrong_side
    check(tokens, batch_axis=1)
kernels/chunked_prefill/test_chunks.py:11: in check
    assert_close(chunked, model.prefill_whole(weights, prompt))
E   AssertionError: 65,441 of 65,664 elements are off, by up to 5.53 against a limit of 0.00859; first at [1, 0]: 2.7832, expected 2.27344</system-out></testcase>
</testsuite>
<testsuite name="graph_reuse" tests="6" failures="2" errors="0" skipped="0">
<testcase classname="kernels/graph_reuse/test_rebuilding.py" name="test_rebuilt_graphs[drops-pre-norm-eager]" time="0.474"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="8"/><property name="triton-compat.kernels" value='[["_add_and_norm", 16, 0, 16, []], ["_rotate", 168, 0, 0, []], ["_add_and_norm", 16, 0, 16, []]]'/></properties></testcase>
<testcase classname="kernels/graph_reuse/test_rebuilding.py" name="test_rebuilt_graphs[drops-pre-norm-captured]" time="0.065"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="8"/><property name="triton-compat.kernels" value='[["_add_and_norm", 16, 0, 16, []], ["_rotate", 168, 0, 0, []], ["_add_and_norm", 16, 0, 16, []]]'/></properties></testcase>
<testcase classname="kernels/graph_reuse/test_rebuilding.py" name="test_rebuilt_graphs[mixed-eager]" time="0.066"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="20"/><property name="triton-compat.kernels" value='[["_add_and_norm", 16, 0, 16, []], ["_rotate", 168, 0, 0, []], ["_add_and_norm", 16, 0, 16, []]]'/></properties></testcase>
<testcase classname="kernels/graph_reuse/test_rebuilding.py" name="test_rebuilt_graphs[mixed-captured]" time="0.159"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="20"/><property name="triton-compat.kernels" value='[["_add_and_norm", 16, 0, 16, []], ["_rotate", 168, 0, 0, []], ["_add_and_norm", 16, 0, 16, []]]'/></properties></testcase>
<testcase classname="kernels/graph_reuse/test_rebuilding.py" name="test_reset_keeps_a_pointer[eager]" time="5.604"><properties><property name="triton-compat.outcome" value="wrong-result"/><property name="triton-compat.launches" value="6"/><property name="triton-compat.control" value="wrong-result"/><property name="triton-compat.kernels" value='[["_add_and_norm", 16, 0, 16, []], ["_rotate", 168, 0, 0, []]]'/></properties><failure type="wrong-result" message="AssertionError: 4,224 of 4,224 elements are off, by up to 25.1 against a limit of 1.46e-05; first at [0, 0, 0]: -1.60959, expected 0.891587"/><system-out>kernels/graph_reuse/test_rebuilding.py:39: in test_reset_keeps_a_pointer
    check(DROPS_PRE_NORM, capture, forget_pre_norm=False)
kernels/graph_reuse/test_rebuilding.py:24: in check
    assert_close(runner.run(x, residual, table), reference.rotate(normed, table, "interleaved"))
E   AssertionError: 4,224 of 4,224 elements are off, by up to 25.1 against a limit of 1.46e-05; first at [0, 0, 0]: -1.60959, expected 0.891587</system-out></testcase>
<testcase classname="kernels/graph_reuse/test_rebuilding.py" name="test_reset_keeps_a_pointer[captured]" time="0.268"><properties><property name="triton-compat.outcome" value="wrong-result"/><property name="triton-compat.launches" value="8"/><property name="triton-compat.control" value="wrong-result"/><property name="triton-compat.kernels" value='[["_add_and_norm", 16, 0, 16, []], ["_rotate", 168, 0, 0, []]]'/></properties><failure type="wrong-result" message="AssertionError: 4,224 of 4,224 elements are off, by up to 25.1 against a limit of 1.46e-05; first at [0, 0, 0]: -1.60959, expected 0.891587"/><system-out>kernels/graph_reuse/test_rebuilding.py:39: in test_reset_keeps_a_pointer
    check(DROPS_PRE_NORM, capture, forget_pre_norm=False)
kernels/graph_reuse/test_rebuilding.py:24: in check
    assert_close(runner.run(x, residual, table), reference.rotate(normed, table, "interleaved"))
E   AssertionError: 4,224 of 4,224 elements are off, by up to 25.1 against a limit of 1.46e-05; first at [0, 0, 0]: -1.60959, expected 0.891587</system-out></testcase>
</testsuite>
</testsuites>
