<?xml version='1.0' encoding='utf-8'?>
<testsuites name="triton-compat">
<testsuite name="split_reduce" tests="33" failures="0" errors="33" skipped="0">
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits2-live1-head64-fp16-warps1-inline]" time="0.689">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 25, 0, 0, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits2-live1-head64-fp16-warps1-materialized]" time="0.038">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 25, 0, 0, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits2-live1-head64-fp16-warps1-advanced]" time="0.010">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 22, 0, 0, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits7-live5-head80-fp32-warps4-inline]" time="0.043">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 32, 0, 0, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits7-live5-head80-fp32-warps4-materialized]" time="0.025">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 32, 0, 0, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits7-live5-head80-fp32-warps4-advanced]" time="0.015">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 29, 0, 0, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits32-live32-head96-bf16-warps2-inline]" time="0.028">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 110, 0, 256, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits32-live32-head96-bf16-warps2-materialized]" time="0.012">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 110, 0, 256, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits32-live32-head96-bf16-warps2-advanced]" time="0.013">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 96, 0, 256, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live107-head72-fp16-warps4-inline]" time="0.095">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 164, 0, 512, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live107-head72-fp16-warps4-materialized]" time="0.019">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 162, 0, 512, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live107-head72-fp16-warps4-advanced]" time="0.315">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 162, 0, 512, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live2-head128-bf16-warps2-inline]" time="0.135">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 255, 72, 512, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live2-head128-bf16-warps2-materialized]" time="0.125">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 255, 64, 512, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live2-head128-bf16-warps2-advanced]" time="0.169">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 255, 72, 512, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live107-head128-bf16-warps2-inline]" time="0.006">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 255, 72, 512, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live107-head128-bf16-warps2-materialized]" time="0.005">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 255, 64, 512, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live107-head128-bf16-warps2-advanced]" time="0.006">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 255, 72, 512, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge_with_hadamard[splits8-live3-head64-fp32-warps1-inline]" time="0.271">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 54, 0, 0, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge_with_hadamard[splits8-live3-head64-fp32-warps1-materialized]" time="0.183">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 54, 0, 0, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge_with_hadamard[splits8-live3-head64-fp32-warps1-advanced]" time="0.152">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 46, 0, 0, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge_with_hadamard[splits64-live50-head128-fp16-warps4-inline]" time="0.123">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 168, 0, 1024, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge_with_hadamard[splits64-live50-head128-fp16-warps4-materialized]" time="0.220">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 168, 0, 1024, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge_with_hadamard[splits64-live50-head128-fp16-warps4-advanced]" time="0.108">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="1" />
<property name="triton-compat.kernels" value="[[&quot;_merge&quot;, 160, 0, 1024, []]]" />
</properties>
<error type="not-run" message="It passed, but its memory was not checked. compute-sanitizer cannot check this GPU: ========= COMPUTE-SANITIZER&#10;" />
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_decode[splits2-live1-head64-fp16-warps1-inline]" time="0.085">
<properties>
<property name="triton-compat.outcome" value="compile-error" />
<property name="triton-compat.launches" value="0" />
</properties>
<error type="compile-error" message="AttributeError(&quot;'float' object has no attribute 'type'&quot;)&#10;&#10;CompilationError: at 12:17:&#10;def _attend_split(&#10;    queries, keys, values, lengths, records, scale, capacity, keys_per_split,&#10;    HEAD: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr,&#10;):  # fmt: skip&#10;    split, head, token = tl.program_id(0), tl.program_id(1), tl.program_id(2)&#10;    row = token * tl.num_programs(1) + head&#10;    col = tl.arange(0, WIDTH)&#10;    query = tl.load(queries + row * HEAD + col, mask=col &lt; HEAD, other=0.0).to(tl.float32) * scale&#10;    first = split * keys_per_split&#10;    last = tl.minimum(first + keys_per_split, tl.load(lengths + token))&#10;&#10;    peak, mass = -float(&quot;inf&quot;), 0.0&#10;                 ^&#10;AttributeError(&quot;'float' object has no attribute 'type'&quot;)" />
<system-out>kernels/split_reduce/test_decoding.py:62: in test_decode
    attended = decoding.decode(queries, keys, values, lengths, case.splits, spelling, case.warps)
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
kernels/split_reduce/decoding.py:124: in decode
    _attend_split[(splits, heads, tokens)](
/tmp/cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/runtime/jit.py:347: in &lt;lambda&gt;
    return lambda *args, **kwargs: self.run(grid=grid, warmup=False, *args, **kwargs)
                                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
/tmp/cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/runtime/jit.py:569: in run
    kernel = self.compile(src, target=target, options=options.__dict__)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/compiling.py:27: in watched
    return compile_kernel(source, *arguments, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
/tmp/cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/compiler/compiler.py:278: in compile
    module = src.make_ir(options, codegen_fns, module_map, context)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
/tmp/cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/compiler/compiler.py:81: in make_ir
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
E   AttributeError("'float' object has no attribute 'type'")</system-out>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_decode[splits2-live1-head64-fp16-warps1-materialized]" time="0.063">
<properties>
<property name="triton-compat.outcome" value="compile-error" />
<property name="triton-compat.launches" value="0" />
</properties>
<error type="compile-error" message="AttributeError(&quot;'float' object has no attribute 'type'&quot;)&#10;&#10;CompilationError: at 12:17:&#10;def _attend_split(&#10;    queries, keys, values, lengths, records, scale, capacity, keys_per_split,&#10;    HEAD: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr,&#10;):  # fmt: skip&#10;    split, head, token = tl.program_id(0), tl.program_id(1), tl.program_id(2)&#10;    row = token * tl.num_programs(1) + head&#10;    col = tl.arange(0, WIDTH)&#10;    query = tl.load(queries + row * HEAD + col, mask=col &lt; HEAD, other=0.0).to(tl.float32) * scale&#10;    first = split * keys_per_split&#10;    last = tl.minimum(first + keys_per_split, tl.load(lengths + token))&#10;&#10;    peak, mass = -float(&quot;inf&quot;), 0.0&#10;                 ^&#10;AttributeError(&quot;'float' object has no attribute 'type'&quot;)" />
<system-out>kernels/split_reduce/test_decoding.py:62: in test_decode
    attended = decoding.decode(queries, keys, values, lengths, case.splits, spelling, case.warps)
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
kernels/split_reduce/decoding.py:124: in decode
    _attend_split[(splits, heads, tokens)](
/tmp/cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/runtime/jit.py:347: in &lt;lambda&gt;
    return lambda *args, **kwargs: self.run(grid=grid, warmup=False, *args, **kwargs)
                                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
/tmp/cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/runtime/jit.py:569: in run
    kernel = self.compile(src, target=target, options=options.__dict__)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/compiling.py:27: in watched
    return compile_kernel(source, *arguments, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
/tmp/cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/compiler/compiler.py:278: in compile
    module = src.make_ir(options, codegen_fns, module_map, context)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
/tmp/cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/compiler/compiler.py:81: in make_ir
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
E   AttributeError("'float' object has no attribute 'type'")</system-out>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_decode[splits2-live1-head64-fp16-warps1-advanced]" time="0.056">
<properties>
<property name="triton-compat.outcome" value="compile-error" />
<property name="triton-compat.launches" value="0" />
</properties>
<error type="compile-error" message="AttributeError(&quot;'float' object has no attribute 'type'&quot;)&#10;&#10;CompilationError: at 12:17:&#10;def _attend_split(&#10;    queries, keys, values, lengths, records, scale, capacity, keys_per_split,&#10;    HEAD: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr,&#10;):  # fmt: skip&#10;    split, head, token = tl.program_id(0), tl.program_id(1), tl.program_id(2)&#10;    row = token * tl.num_programs(1) + head&#10;    col = tl.arange(0, WIDTH)&#10;    query = tl.load(queries + row * HEAD + col, mask=col &lt; HEAD, other=0.0).to(tl.float32) * scale&#10;    first = split * keys_per_split&#10;    last = tl.minimum(first + keys_per_split, tl.load(lengths + token))&#10;&#10;    peak, mass = -float(&quot;inf&quot;), 0.0&#10;                 ^&#10;AttributeError(&quot;'float' object has no attribute 'type'&quot;)" />
<system-out>kernels/split_reduce/test_decoding.py:62: in test_decode
    attended = decoding.decode(queries, keys, values, lengths, case.splits, spelling, case.warps)
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
kernels/split_reduce/decoding.py:124: in decode
    _attend_split[(splits, heads, tokens)](
/tmp/cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/runtime/jit.py:347: in &lt;lambda&gt;
    return lambda *args, **kwargs: self.run(grid=grid, warmup=False, *args, **kwargs)
                                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
/tmp/cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/runtime/jit.py:569: in run
    kernel = self.compile(src, target=target, options=options.__dict__)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/compiling.py:27: in watched
    return compile_kernel(source, *arguments, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
/tmp/cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/compiler/compiler.py:278: in compile
    module = src.make_ir(options, codegen_fns, module_map, context)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
/tmp/cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/compiler/compiler.py:81: in make_ir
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
E   AttributeError("'float' object has no attribute 'type'")</system-out>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_decode[splits7-live5-head80-fp32-warps4-inline]" time="0.056">
<properties>
<property name="triton-compat.outcome" value="compile-error" />
<property name="triton-compat.launches" value="0" />
</properties>
<error type="compile-error" message="AttributeError(&quot;'float' object has no attribute 'type'&quot;)&#10;&#10;CompilationError: at 12:17:&#10;def _attend_split(&#10;    queries, keys, values, lengths, records, scale, capacity, keys_per_split,&#10;    HEAD: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr,&#10;):  # fmt: skip&#10;    split, head, token = tl.program_id(0), tl.program_id(1), tl.program_id(2)&#10;    row = token * tl.num_programs(1) + head&#10;    col = tl.arange(0, WIDTH)&#10;    query = tl.load(queries + row * HEAD + col, mask=col &lt; HEAD, other=0.0).to(tl.float32) * scale&#10;    first = split * keys_per_split&#10;    last = tl.minimum(first + keys_per_split, tl.load(lengths + token))&#10;&#10;    peak, mass = -float(&quot;inf&quot;), 0.0&#10;                 ^&#10;AttributeError(&quot;'float' object has no attribute 'type'&quot;)" />
<system-out>kernels/split_reduce/test_decoding.py:62: in test_decode
    attended = decoding.decode(queries, keys, values, lengths, case.splits, spelling, case.warps)
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
kernels/split_reduce/decoding.py:124: in decode
    _attend_split[(splits, heads, tokens)](
/tmp/cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/runtime/jit.py:347: in &lt;lambda&gt;
    return lambda *args, **kwargs: self.run(grid=grid, warmup=False, *args, **kwargs)
                                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
/tmp/cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/runtime/jit.py:569: in run
    kernel = self.compile(src, target=target, options=options.__dict__)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/compiling.py:27: in watched
    return compile_kernel(source, *arguments, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
/tmp/cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/compiler/compiler.py:278: in compile
    module = src.make_ir(options, codegen_fns, module_map, context)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
/tmp/cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/compiler/compiler.py:81: in make_ir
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
E   AttributeError("'float' object has no attribute 'type'")</system-out>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_decode[splits7-live5-head80-fp32-warps4-materialized]" time="0.059">
<properties>
<property name="triton-compat.outcome" value="compile-error" />
<property name="triton-compat.launches" value="0" />
</properties>
<error type="compile-error" message="AttributeError(&quot;'float' object has no attribute 'type'&quot;)&#10;&#10;CompilationError: at 12:17:&#10;def _attend_split(&#10;    queries, keys, values, lengths, records, scale, capacity, keys_per_split,&#10;    HEAD: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr,&#10;):  # fmt: skip&#10;    split, head, token = tl.program_id(0), tl.program_id(1), tl.program_id(2)&#10;    row = token * tl.num_programs(1) + head&#10;    col = tl.arange(0, WIDTH)&#10;    query = tl.load(queries + row * HEAD + col, mask=col &lt; HEAD, other=0.0).to(tl.float32) * scale&#10;    first = split * keys_per_split&#10;    last = tl.minimum(first + keys_per_split, tl.load(lengths + token))&#10;&#10;    peak, mass = -float(&quot;inf&quot;), 0.0&#10;                 ^&#10;AttributeError(&quot;'float' object has no attribute 'type'&quot;)" />
<system-out>kernels/split_reduce/test_decoding.py:62: in test_decode
    attended = decoding.decode(queries, keys, values, lengths, case.splits, spelling, case.warps)
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
kernels/split_reduce/decoding.py:124: in decode
    _attend_split[(splits, heads, tokens)](
/tmp/cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/runtime/jit.py:347: in &lt;lambda&gt;
    return lambda *args, **kwargs: self.run(grid=grid, warmup=False, *args, **kwargs)
                                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
/tmp/cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/runtime/jit.py:569: in run
    kernel = self.compile(src, target=target, options=options.__dict__)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/compiling.py:27: in watched
    return compile_kernel(source, *arguments, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
/tmp/cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/compiler/compiler.py:278: in compile
    module = src.make_ir(options, codegen_fns, module_map, context)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
/tmp/cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/compiler/compiler.py:81: in make_ir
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
E   AttributeError("'float' object has no attribute 'type'")</system-out>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_decode[splits7-live5-head80-fp32-warps4-advanced]" time="0.056">
<properties>
<property name="triton-compat.outcome" value="compile-error" />
<property name="triton-compat.launches" value="0" />
</properties>
<error type="compile-error" message="AttributeError(&quot;'float' object has no attribute 'type'&quot;)&#10;&#10;CompilationError: at 12:17:&#10;def _attend_split(&#10;    queries, keys, values, lengths, records, scale, capacity, keys_per_split,&#10;    HEAD: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr,&#10;):  # fmt: skip&#10;    split, head, token = tl.program_id(0), tl.program_id(1), tl.program_id(2)&#10;    row = token * tl.num_programs(1) + head&#10;    col = tl.arange(0, WIDTH)&#10;    query = tl.load(queries + row * HEAD + col, mask=col &lt; HEAD, other=0.0).to(tl.float32) * scale&#10;    first = split * keys_per_split&#10;    last = tl.minimum(first + keys_per_split, tl.load(lengths + token))&#10;&#10;    peak, mass = -float(&quot;inf&quot;), 0.0&#10;                 ^&#10;AttributeError(&quot;'float' object has no attribute 'type'&quot;)" />
<system-out>kernels/split_reduce/test_decoding.py:62: in test_decode
    attended = decoding.decode(queries, keys, values, lengths, case.splits, spelling, case.warps)
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
kernels/split_reduce/decoding.py:124: in decode
    _attend_split[(splits, heads, tokens)](
/tmp/cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/runtime/jit.py:347: in &lt;lambda&gt;
    return lambda *args, **kwargs: self.run(grid=grid, warmup=False, *args, **kwargs)
                                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
/tmp/cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/runtime/jit.py:569: in run
    kernel = self.compile(src, target=target, options=options.__dict__)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/compiling.py:27: in watched
    return compile_kernel(source, *arguments, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
/tmp/cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/compiler/compiler.py:278: in compile
    module = src.make_ir(options, codegen_fns, module_map, context)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
/tmp/cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/compiler/compiler.py:81: in make_ir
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
E   AttributeError("'float' object has no attribute 'type'")</system-out>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_decode[splits16-live13-head128-bf16-warps2-inline]" time="0.060">
<properties>
<property name="triton-compat.outcome" value="compile-error" />
<property name="triton-compat.launches" value="0" />
</properties>
<error type="compile-error" message="AttributeError(&quot;'float' object has no attribute 'type'&quot;)&#10;&#10;CompilationError: at 12:17:&#10;def _attend_split(&#10;    queries, keys, values, lengths, records, scale, capacity, keys_per_split,&#10;    HEAD: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr,&#10;):  # fmt: skip&#10;    split, head, token = tl.program_id(0), tl.program_id(1), tl.program_id(2)&#10;    row = token * tl.num_programs(1) + head&#10;    col = tl.arange(0, WIDTH)&#10;    query = tl.load(queries + row * HEAD + col, mask=col &lt; HEAD, other=0.0).to(tl.float32) * scale&#10;    first = split * keys_per_split&#10;    last = tl.minimum(first + keys_per_split, tl.load(lengths + token))&#10;&#10;    peak, mass = -float(&quot;inf&quot;), 0.0&#10;                 ^&#10;AttributeError(&quot;'float' object has no attribute 'type'&quot;)" />
<system-out>kernels/split_reduce/test_decoding.py:62: in test_decode
    attended = decoding.decode(queries, keys, values, lengths, case.splits, spelling, case.warps)
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
kernels/split_reduce/decoding.py:124: in decode
    _attend_split[(splits, heads, tokens)](
/tmp/cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/runtime/jit.py:347: in &lt;lambda&gt;
    return lambda *args, **kwargs: self.run(grid=grid, warmup=False, *args, **kwargs)
                                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
/tmp/cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/runtime/jit.py:569: in run
    kernel = self.compile(src, target=target, options=options.__dict__)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/compiling.py:27: in watched
    return compile_kernel(source, *arguments, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
/tmp/cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/compiler/compiler.py:278: in compile
    module = src.make_ir(options, codegen_fns, module_map, context)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
/tmp/cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/compiler/compiler.py:81: in make_ir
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
E   AttributeError("'float' object has no attribute 'type'")</system-out>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_decode[splits16-live13-head128-bf16-warps2-materialized]" time="0.058">
<properties>
<property name="triton-compat.outcome" value="compile-error" />
<property name="triton-compat.launches" value="0" />
</properties>
<error type="compile-error" message="AttributeError(&quot;'float' object has no attribute 'type'&quot;)&#10;&#10;CompilationError: at 12:17:&#10;def _attend_split(&#10;    queries, keys, values, lengths, records, scale, capacity, keys_per_split,&#10;    HEAD: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr,&#10;):  # fmt: skip&#10;    split, head, token = tl.program_id(0), tl.program_id(1), tl.program_id(2)&#10;    row = token * tl.num_programs(1) + head&#10;    col = tl.arange(0, WIDTH)&#10;    query = tl.load(queries + row * HEAD + col, mask=col &lt; HEAD, other=0.0).to(tl.float32) * scale&#10;    first = split * keys_per_split&#10;    last = tl.minimum(first + keys_per_split, tl.load(lengths + token))&#10;&#10;    peak, mass = -float(&quot;inf&quot;), 0.0&#10;                 ^&#10;AttributeError(&quot;'float' object has no attribute 'type'&quot;)" />
<system-out>kernels/split_reduce/test_decoding.py:62: in test_decode
    attended = decoding.decode(queries, keys, values, lengths, case.splits, spelling, case.warps)
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
kernels/split_reduce/decoding.py:124: in decode
    _attend_split[(splits, heads, tokens)](
/tmp/cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/runtime/jit.py:347: in &lt;lambda&gt;
    return lambda *args, **kwargs: self.run(grid=grid, warmup=False, *args, **kwargs)
                                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
/tmp/cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/runtime/jit.py:569: in run
    kernel = self.compile(src, target=target, options=options.__dict__)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/compiling.py:27: in watched
    return compile_kernel(source, *arguments, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
/tmp/cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/compiler/compiler.py:278: in compile
    module = src.make_ir(options, codegen_fns, module_map, context)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
/tmp/cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/compiler/compiler.py:81: in make_ir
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
E   AttributeError("'float' object has no attribute 'type'")</system-out>
</testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_decode[splits16-live13-head128-bf16-warps2-advanced]" time="0.069">
<properties>
<property name="triton-compat.outcome" value="compile-error" />
<property name="triton-compat.launches" value="0" />
</properties>
<error type="compile-error" message="AttributeError(&quot;'float' object has no attribute 'type'&quot;)&#10;&#10;CompilationError: at 12:17:&#10;def _attend_split(&#10;    queries, keys, values, lengths, records, scale, capacity, keys_per_split,&#10;    HEAD: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr,&#10;):  # fmt: skip&#10;    split, head, token = tl.program_id(0), tl.program_id(1), tl.program_id(2)&#10;    row = token * tl.num_programs(1) + head&#10;    col = tl.arange(0, WIDTH)&#10;    query = tl.load(queries + row * HEAD + col, mask=col &lt; HEAD, other=0.0).to(tl.float32) * scale&#10;    first = split * keys_per_split&#10;    last = tl.minimum(first + keys_per_split, tl.load(lengths + token))&#10;&#10;    peak, mass = -float(&quot;inf&quot;), 0.0&#10;                 ^&#10;AttributeError(&quot;'float' object has no attribute 'type'&quot;)" />
<system-out>kernels/split_reduce/test_decoding.py:62: in test_decode
    attended = decoding.decode(queries, keys, values, lengths, case.splits, spelling, case.warps)
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
kernels/split_reduce/decoding.py:124: in decode
    _attend_split[(splits, heads, tokens)](
/tmp/cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/runtime/jit.py:347: in &lt;lambda&gt;
    return lambda *args, **kwargs: self.run(grid=grid, warmup=False, *args, **kwargs)
                                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
/tmp/cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/runtime/jit.py:569: in run
    kernel = self.compile(src, target=target, options=options.__dict__)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/compiling.py:27: in watched
    return compile_kernel(source, *arguments, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
/tmp/cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/compiler/compiler.py:278: in compile
    module = src.make_ir(options, codegen_fns, module_map, context)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
/tmp/cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/compiler/compiler.py:81: in make_ir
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
E   AttributeError("'float' object has no attribute 'type'")</system-out>
</testcase>
</testsuite>
<testsuite name="rope" tests="1" failures="0" errors="1" skipped="0">
<testcase classname="" name="*" time="0.000">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="0" />
</properties>
<error type="not-run" message="Triton cannot load its CUDA driver module: ImportError('/tmp/cache/compiled/triton-3.3.0-d43196e36b6351a0-7349875760f923ce/QLAEYTJR4KV5WSBGJKRUAKVP475DE47NW7P4XMI2RFXBOIE5TZ4Q/cuda_utils.so: undefined symbol: cuModuleGetFunction')&#10;It needs a C compiler, Python.h and libcuda." />
</testcase>
</testsuite>
<testsuite name="paged_attention" tests="1" failures="0" errors="1" skipped="0">
<testcase classname="" name="*" time="0.000">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="0" />
</properties>
<error type="not-run" message="Triton cannot load its CUDA driver module: ImportError('/tmp/cache/compiled/triton-3.3.0-d43196e36b6351a0-7349875760f923ce/QLAEYTJR4KV5WSBGJKRUAKVP475DE47NW7P4XMI2RFXBOIE5TZ4Q/cuda_utils.so: undefined symbol: cuModuleGetFunction')&#10;It needs a C compiler, Python.h and libcuda." />
</testcase>
</testsuite>
<testsuite name="chunked_prefill" tests="1" failures="0" errors="1" skipped="0">
<testcase classname="" name="*" time="0.000">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="0" />
</properties>
<error type="not-run" message="Triton cannot load its CUDA driver module: ImportError('/tmp/cache/compiled/triton-3.3.0-d43196e36b6351a0-7349875760f923ce/QLAEYTJR4KV5WSBGJKRUAKVP475DE47NW7P4XMI2RFXBOIE5TZ4Q/cuda_utils.so: undefined symbol: cuModuleGetFunction')&#10;It needs a C compiler, Python.h and libcuda." />
</testcase>
</testsuite>
<testsuite name="graph_reuse" tests="1" failures="0" errors="1" skipped="0">
<testcase classname="" name="*" time="0.000">
<properties>
<property name="triton-compat.outcome" value="not-run" />
<property name="triton-compat.launches" value="0" />
</properties>
<error type="not-run" message="Triton cannot load its CUDA driver module: ImportError('/tmp/cache/compiled/triton-3.3.0-d43196e36b6351a0-7349875760f923ce/QLAEYTJR4KV5WSBGJKRUAKVP475DE47NW7P4XMI2RFXBOIE5TZ4Q/cuda_utils.so: undefined symbol: cuModuleGetFunction')&#10;It needs a C compiler, Python.h and libcuda." />
</testcase>
</testsuite>
</testsuites>