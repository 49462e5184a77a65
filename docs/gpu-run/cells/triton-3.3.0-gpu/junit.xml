<?xml version="1.0" encoding="utf-8"?>
<testsuites name="triton-compat">
<testsuite name="split_reduce" tests="34" failures="0" errors="9" skipped="0">
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits2-live1-head64-fp16-warps1-inline]" time="1.171"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 25, 0, 0, []]]'/><property name="triton-compat.hunted" value='{"launches": 4, "neighbours": 5, "dropped": 0}'/><property name="triton-compat.launched_builds" value="e660820f8f"/><property name="triton-compat.sound_builds" value="16e9ffe45f 213576bb32 7546f7814e b2c330fd7c c86f14c9b4 dc5c7f7675 e660820f8f f1da5c63ac f9d9b0b2e4"/><property name="triton-compat.varied" value='{"held": ["records=gaps", "case[0]=3,case[1]=2,case[4]=2", "case[0]=1", "case[0]=10"], "wrong": 0, "refused": 2, "left_out": 0, "not_compiled": []}'/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits2-live1-head64-fp16-warps1-materialized]" time="0.397"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 25, 0, 0, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 5, "dropped": 0}'/><property name="triton-compat.launched_builds" value="5aa4e43b0d"/><property name="triton-compat.sound_builds" value="235ab3af5e 50871be689 5aa4e43b0d 7838657139 925ab5cfe5 e9a560b102"/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits2-live1-head64-fp16-warps1-advanced]" time="0.249"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 22, 0, 0, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 5, "dropped": 0}'/><property name="triton-compat.launched_builds" value="7de99f7ca7"/><property name="triton-compat.sound_builds" value="03220ab417 518d8418d4 7de99f7ca7 8440c8aed9 c807312b1e d97c6258b7"/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits7-live5-head80-fp32-warps4-inline]" time="0.288"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 32, 0, 0, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 5, "dropped": 0}'/><property name="triton-compat.launched_builds" value="ae68aa02d6"/><property name="triton-compat.sound_builds" value="3e74ee7012 4f4b75f13c 68fd0e053a ae68aa02d6 cb93b11da3 d741e84b5b"/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits7-live5-head80-fp32-warps4-materialized]" time="0.277"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 32, 0, 0, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 5, "dropped": 0}'/><property name="triton-compat.launched_builds" value="893cd07ed9"/><property name="triton-compat.sound_builds" value="39c23a9bbe 5a7e23ee18 893cd07ed9 915adf30a9 bb56970c80 ebb5510056"/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits7-live5-head80-fp32-warps4-advanced]" time="0.307"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 29, 0, 0, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 5, "dropped": 0}'/><property name="triton-compat.launched_builds" value="9e567816a1"/><property name="triton-compat.sound_builds" value="16c0532ba2 77975ac25c 9e567816a1 c381e9cd36 eece26e4bc f1e30b93f6"/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits32-live32-head96-bf16-warps2-inline]" time="0.469"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 110, 0, 256, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 3, "dropped": 0}'/><property name="triton-compat.launched_builds" value="05a8ebed79"/><property name="triton-compat.sound_builds" value="05a8ebed79 1412d358af 58b315339e c308c67238"/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits32-live32-head96-bf16-warps2-materialized]" time="0.424"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 110, 0, 256, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 3, "dropped": 0}'/><property name="triton-compat.launched_builds" value="65c2fef10c"/><property name="triton-compat.sound_builds" value="3189b8298f 65c2fef10c 8417260acd 9a1fa07295"/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits32-live32-head96-bf16-warps2-advanced]" time="0.466"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 96, 0, 256, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 3, "dropped": 0}'/><property name="triton-compat.launched_builds" value="0e1cbb4058"/><property name="triton-compat.sound_builds" value="0a81c95c02 0e1cbb4058 3268a4e109 88ac184fd9"/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live107-head72-fp16-warps4-inline]" time="0.676"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 164, 0, 512, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 2, "dropped": 0}'/><property name="triton-compat.launched_builds" value="5e8cc5c1ce"/><property name="triton-compat.sound_builds" value="32701eb681 5e8cc5c1ce facd254a40"/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live107-head72-fp16-warps4-materialized]" time="0.746"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 162, 0, 512, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 2, "dropped": 0}'/><property name="triton-compat.launched_builds" value="1b21201520"/><property name="triton-compat.sound_builds" value="1b21201520 92e30f9927 9a22d4794b"/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live107-head72-fp16-warps4-advanced]" time="0.694"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 162, 0, 512, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 2, "dropped": 0}'/><property name="triton-compat.launched_builds" value="9c4ed1bc6a"/><property name="triton-compat.sound_builds" value="1c4eefdae7 9c4ed1bc6a cf0fa1a4b8"/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live2-head128-bf16-warps2-inline]" time="1.017"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 255, 72, 512, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 1, "dropped": 0}'/><property name="triton-compat.launched_builds" value="fe6725014d"/><property name="triton-compat.sound_builds" value="6e7244e199 fe6725014d"/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live2-head128-bf16-warps2-materialized]" time="1.113"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 255, 64, 512, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 1, "dropped": 0}'/><property name="triton-compat.launched_builds" value="8ce44a1e77"/><property name="triton-compat.sound_builds" value="8ce44a1e77 95d901b9fd"/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live2-head128-bf16-warps2-advanced]" time="1.024"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 255, 72, 512, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 1, "dropped": 0}'/><property name="triton-compat.launched_builds" value="ff3089b375"/><property name="triton-compat.sound_builds" value="b6e80dd621 ff3089b375"/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live107-head128-bf16-warps2-inline]" time="0.016"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 255, 72, 512, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 0, "dropped": 0}'/><property name="triton-compat.launched_builds" value="fe6725014d"/><property name="triton-compat.sound_builds" value="fe6725014d"/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live107-head128-bf16-warps2-materialized]" time="0.010"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 255, 64, 512, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 0, "dropped": 0}'/><property name="triton-compat.launched_builds" value="8ce44a1e77"/><property name="triton-compat.sound_builds" value="8ce44a1e77"/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge[splits128-live107-head128-bf16-warps2-advanced]" time="0.009"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 255, 72, 512, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 0, "dropped": 0}'/><property name="triton-compat.launched_builds" value="ff3089b375"/><property name="triton-compat.sound_builds" value="ff3089b375"/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge_with_hadamard[splits8-live3-head64-fp32-warps1-inline]" time="0.407"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 54, 0, 0, []]]'/><property name="triton-compat.hunted" value='{"launches": 4, "neighbours": 5, "dropped": 0}'/><property name="triton-compat.launched_builds" value="97a7d04c04"/><property name="triton-compat.sound_builds" value="004b4afcc3 037810125c 39fd3081e0 6c43bd2ed9 87ef6b82a2 97a7d04c04 a647f28d06 afe872a02e e3a2cf413c"/><property name="triton-compat.varied" value='{"held": ["records=gaps", "case[0]=9,8=9,case[1]=4", "case[0]=1", "case[0]=40", "8=1", "8=40"], "wrong": 0, "refused": 2, "left_out": 0, "not_compiled": []}'/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge_with_hadamard[splits8-live3-head64-fp32-warps1-materialized]" time="0.375"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 54, 0, 0, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 5, "dropped": 0}'/><property name="triton-compat.launched_builds" value="63c6a1b5b0"/><property name="triton-compat.sound_builds" value="2aeab3dfa7 2afbd0fffd 5044d236ea 63c6a1b5b0 9ba4e6d39d b96102ef75"/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge_with_hadamard[splits8-live3-head64-fp32-warps1-advanced]" time="0.436"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 46, 0, 0, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 5, "dropped": 0}'/><property name="triton-compat.launched_builds" value="01fd86029a"/><property name="triton-compat.sound_builds" value="01fd86029a 17fd3849df 23efe2629b 7b953107f0 f4b7092476 fd5434c32e"/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge_with_hadamard[splits64-live50-head128-fp16-warps4-inline]" time="0.696"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 168, 0, 1024, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 2, "dropped": 0}'/><property name="triton-compat.launched_builds" value="2c12ed7065"/><property name="triton-compat.sound_builds" value="219f033ed8 2c12ed7065 8c261f2c0e"/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge_with_hadamard[splits64-live50-head128-fp16-warps4-materialized]" time="0.602"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 168, 0, 1024, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 2, "dropped": 0}'/><property name="triton-compat.launched_builds" value="fb0cba58a6"/><property name="triton-compat.sound_builds" value="1f798aa40e 424308b96c fb0cba58a6"/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_merge_with_hadamard[splits64-live50-head128-fp16-warps4-advanced]" time="0.646"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_merge", 160, 0, 1024, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 2, "dropped": 0}'/><property name="triton-compat.launched_builds" value="3f5211491a"/><property name="triton-compat.sound_builds" value="122ad7284e 3f5211491a f5fc8bb840"/></properties></testcase>
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_decode[splits2-live1-head64-fp16-warps1-inline]" time="0.146"><properties><property name="triton-compat.outcome" value="compile-error"/><property name="triton-compat.launches" value="0"/><property name="triton-compat.culprit" value="_attend_split"/></properties><error type="compile-error" message="AttributeError(&quot;'float' object has no attribute 'type'&quot;), at kernels/split_reduce/decoding.py:31&#10;&#10;CompilationError: at 12:17:&#10;def _attend_split(&#10;    queries, keys, values, lengths, records, scale, capacity, keys_per_split,&#10;    HEAD: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr,&#10;):  # fmt: skip&#10;    split, head, token = tl.program_id(0), tl.program_id(1), tl.program_id(2)&#10;    row = token * tl.num_programs(1) + head&#10;    col = tl.arange(0, WIDTH)&#10;    query = tl.load(queries + row * HEAD + col, mask=col &lt; HEAD, other=0.0).to(tl.float32) * scale&#10;    first = split * keys_per_split&#10;    last = tl.minimum(first + keys_per_split, tl.load(lengths + token))&#10;&#10;    peak, mass = -float(&quot;inf&quot;), 0.0&#10;                 ^&#10;AttributeError(&quot;'float' object has no attribute 'type'&quot;)"/><system-out>kernels/split_reduce/test_decoding.py:62: in test_decode
    attended = decoding.decode(queries, keys, values, lengths, case.splits, spelling, case.warps)
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
kernels/split_reduce/decoding.py:132: in decode
    _attend_split[checked_grid(splits, heads, tokens)](
../../cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/runtime/jit.py:347: in &lt;lambda&gt;
    return lambda *args, **kwargs: self.run(grid=grid, warmup=False, *args, **kwargs)
                                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/triton/patching.py:22: in hook
    return around(stock, *arguments, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/triton/hooks.py:135: in run
    return stock(kernel, *arguments, grid=grid, warmup=warmup, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/runtime/jit.py:569: in run
    kernel = self.compile(src, target=target, options=options.__dict__)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/triton/patching.py:22: in hook
    return around(stock, *arguments, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/triton/hooks.py:211: in _compile
    return compile_now()
           ^^^^^^^^^^^^^
../triton_compat/worker/triton/hooks.py:203: in compile_now
    compiled = stock(source, *arguments, **options)
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/compiler/compiler.py:278: in compile
    module = src.make_ir(options, codegen_fns, module_map, context)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/compiler/compiler.py:81: in make_ir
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
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_decode[splits2-live1-head64-fp16-warps1-materialized]" time="0.132"><properties><property name="triton-compat.outcome" value="compile-error"/><property name="triton-compat.launches" value="0"/><property name="triton-compat.culprit" value="_attend_split"/></properties><error type="compile-error" message="AttributeError(&quot;'float' object has no attribute 'type'&quot;), at kernels/split_reduce/decoding.py:31&#10;&#10;CompilationError: at 12:17:&#10;def _attend_split(&#10;    queries, keys, values, lengths, records, scale, capacity, keys_per_split,&#10;    HEAD: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr,&#10;):  # fmt: skip&#10;    split, head, token = tl.program_id(0), tl.program_id(1), tl.program_id(2)&#10;    row = token * tl.num_programs(1) + head&#10;    col = tl.arange(0, WIDTH)&#10;    query = tl.load(queries + row * HEAD + col, mask=col &lt; HEAD, other=0.0).to(tl.float32) * scale&#10;    first = split * keys_per_split&#10;    last = tl.minimum(first + keys_per_split, tl.load(lengths + token))&#10;&#10;    peak, mass = -float(&quot;inf&quot;), 0.0&#10;                 ^&#10;AttributeError(&quot;'float' object has no attribute 'type'&quot;)"/><system-out>kernels/split_reduce/test_decoding.py:62: in test_decode
    attended = decoding.decode(queries, keys, values, lengths, case.splits, spelling, case.warps)
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
kernels/split_reduce/decoding.py:132: in decode
    _attend_split[checked_grid(splits, heads, tokens)](
../../cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/runtime/jit.py:347: in &lt;lambda&gt;
    return lambda *args, **kwargs: self.run(grid=grid, warmup=False, *args, **kwargs)
                                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/triton/patching.py:22: in hook
    return around(stock, *arguments, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/triton/hooks.py:135: in run
    return stock(kernel, *arguments, grid=grid, warmup=warmup, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/runtime/jit.py:569: in run
    kernel = self.compile(src, target=target, options=options.__dict__)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/triton/patching.py:22: in hook
    return around(stock, *arguments, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/triton/hooks.py:211: in _compile
    return compile_now()
           ^^^^^^^^^^^^^
../triton_compat/worker/triton/hooks.py:203: in compile_now
    compiled = stock(source, *arguments, **options)
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/compiler/compiler.py:278: in compile
    module = src.make_ir(options, codegen_fns, module_map, context)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/compiler/compiler.py:81: in make_ir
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
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_decode[splits2-live1-head64-fp16-warps1-advanced]" time="0.126"><properties><property name="triton-compat.outcome" value="compile-error"/><property name="triton-compat.launches" value="0"/><property name="triton-compat.culprit" value="_attend_split"/></properties><error type="compile-error" message="AttributeError(&quot;'float' object has no attribute 'type'&quot;), at kernels/split_reduce/decoding.py:31&#10;&#10;CompilationError: at 12:17:&#10;def _attend_split(&#10;    queries, keys, values, lengths, records, scale, capacity, keys_per_split,&#10;    HEAD: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr,&#10;):  # fmt: skip&#10;    split, head, token = tl.program_id(0), tl.program_id(1), tl.program_id(2)&#10;    row = token * tl.num_programs(1) + head&#10;    col = tl.arange(0, WIDTH)&#10;    query = tl.load(queries + row * HEAD + col, mask=col &lt; HEAD, other=0.0).to(tl.float32) * scale&#10;    first = split * keys_per_split&#10;    last = tl.minimum(first + keys_per_split, tl.load(lengths + token))&#10;&#10;    peak, mass = -float(&quot;inf&quot;), 0.0&#10;                 ^&#10;AttributeError(&quot;'float' object has no attribute 'type'&quot;)"/><system-out>kernels/split_reduce/test_decoding.py:62: in test_decode
    attended = decoding.decode(queries, keys, values, lengths, case.splits, spelling, case.warps)
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
kernels/split_reduce/decoding.py:132: in decode
    _attend_split[checked_grid(splits, heads, tokens)](
../../cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/runtime/jit.py:347: in &lt;lambda&gt;
    return lambda *args, **kwargs: self.run(grid=grid, warmup=False, *args, **kwargs)
                                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/triton/patching.py:22: in hook
    return around(stock, *arguments, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/triton/hooks.py:135: in run
    return stock(kernel, *arguments, grid=grid, warmup=warmup, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/runtime/jit.py:569: in run
    kernel = self.compile(src, target=target, options=options.__dict__)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/triton/patching.py:22: in hook
    return around(stock, *arguments, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/triton/hooks.py:211: in _compile
    return compile_now()
           ^^^^^^^^^^^^^
../triton_compat/worker/triton/hooks.py:203: in compile_now
    compiled = stock(source, *arguments, **options)
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/compiler/compiler.py:278: in compile
    module = src.make_ir(options, codegen_fns, module_map, context)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/compiler/compiler.py:81: in make_ir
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
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_decode[splits7-live5-head80-fp32-warps4-inline]" time="0.215"><properties><property name="triton-compat.outcome" value="compile-error"/><property name="triton-compat.launches" value="0"/><property name="triton-compat.culprit" value="_attend_split"/></properties><error type="compile-error" message="AttributeError(&quot;'float' object has no attribute 'type'&quot;), at kernels/split_reduce/decoding.py:31&#10;&#10;CompilationError: at 12:17:&#10;def _attend_split(&#10;    queries, keys, values, lengths, records, scale, capacity, keys_per_split,&#10;    HEAD: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr,&#10;):  # fmt: skip&#10;    split, head, token = tl.program_id(0), tl.program_id(1), tl.program_id(2)&#10;    row = token * tl.num_programs(1) + head&#10;    col = tl.arange(0, WIDTH)&#10;    query = tl.load(queries + row * HEAD + col, mask=col &lt; HEAD, other=0.0).to(tl.float32) * scale&#10;    first = split * keys_per_split&#10;    last = tl.minimum(first + keys_per_split, tl.load(lengths + token))&#10;&#10;    peak, mass = -float(&quot;inf&quot;), 0.0&#10;                 ^&#10;AttributeError(&quot;'float' object has no attribute 'type'&quot;)"/><system-out>kernels/split_reduce/test_decoding.py:62: in test_decode
    attended = decoding.decode(queries, keys, values, lengths, case.splits, spelling, case.warps)
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
kernels/split_reduce/decoding.py:132: in decode
    _attend_split[checked_grid(splits, heads, tokens)](
../../cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/runtime/jit.py:347: in &lt;lambda&gt;
    return lambda *args, **kwargs: self.run(grid=grid, warmup=False, *args, **kwargs)
                                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/triton/patching.py:22: in hook
    return around(stock, *arguments, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/triton/hooks.py:135: in run
    return stock(kernel, *arguments, grid=grid, warmup=warmup, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/runtime/jit.py:569: in run
    kernel = self.compile(src, target=target, options=options.__dict__)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/triton/patching.py:22: in hook
    return around(stock, *arguments, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/triton/hooks.py:211: in _compile
    return compile_now()
           ^^^^^^^^^^^^^
../triton_compat/worker/triton/hooks.py:203: in compile_now
    compiled = stock(source, *arguments, **options)
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/compiler/compiler.py:278: in compile
    module = src.make_ir(options, codegen_fns, module_map, context)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/compiler/compiler.py:81: in make_ir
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
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_decode[splits7-live5-head80-fp32-warps4-materialized]" time="0.162"><properties><property name="triton-compat.outcome" value="compile-error"/><property name="triton-compat.launches" value="0"/><property name="triton-compat.culprit" value="_attend_split"/></properties><error type="compile-error" message="AttributeError(&quot;'float' object has no attribute 'type'&quot;), at kernels/split_reduce/decoding.py:31&#10;&#10;CompilationError: at 12:17:&#10;def _attend_split(&#10;    queries, keys, values, lengths, records, scale, capacity, keys_per_split,&#10;    HEAD: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr,&#10;):  # fmt: skip&#10;    split, head, token = tl.program_id(0), tl.program_id(1), tl.program_id(2)&#10;    row = token * tl.num_programs(1) + head&#10;    col = tl.arange(0, WIDTH)&#10;    query = tl.load(queries + row * HEAD + col, mask=col &lt; HEAD, other=0.0).to(tl.float32) * scale&#10;    first = split * keys_per_split&#10;    last = tl.minimum(first + keys_per_split, tl.load(lengths + token))&#10;&#10;    peak, mass = -float(&quot;inf&quot;), 0.0&#10;                 ^&#10;AttributeError(&quot;'float' object has no attribute 'type'&quot;)"/><system-out>kernels/split_reduce/test_decoding.py:62: in test_decode
    attended = decoding.decode(queries, keys, values, lengths, case.splits, spelling, case.warps)
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
kernels/split_reduce/decoding.py:132: in decode
    _attend_split[checked_grid(splits, heads, tokens)](
../../cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/runtime/jit.py:347: in &lt;lambda&gt;
    return lambda *args, **kwargs: self.run(grid=grid, warmup=False, *args, **kwargs)
                                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/triton/patching.py:22: in hook
    return around(stock, *arguments, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/triton/hooks.py:135: in run
    return stock(kernel, *arguments, grid=grid, warmup=warmup, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/runtime/jit.py:569: in run
    kernel = self.compile(src, target=target, options=options.__dict__)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/triton/patching.py:22: in hook
    return around(stock, *arguments, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/triton/hooks.py:211: in _compile
    return compile_now()
           ^^^^^^^^^^^^^
../triton_compat/worker/triton/hooks.py:203: in compile_now
    compiled = stock(source, *arguments, **options)
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/compiler/compiler.py:278: in compile
    module = src.make_ir(options, codegen_fns, module_map, context)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/compiler/compiler.py:81: in make_ir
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
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_decode[splits7-live5-head80-fp32-warps4-advanced]" time="0.146"><properties><property name="triton-compat.outcome" value="compile-error"/><property name="triton-compat.launches" value="0"/><property name="triton-compat.culprit" value="_attend_split"/></properties><error type="compile-error" message="AttributeError(&quot;'float' object has no attribute 'type'&quot;), at kernels/split_reduce/decoding.py:31&#10;&#10;CompilationError: at 12:17:&#10;def _attend_split(&#10;    queries, keys, values, lengths, records, scale, capacity, keys_per_split,&#10;    HEAD: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr,&#10;):  # fmt: skip&#10;    split, head, token = tl.program_id(0), tl.program_id(1), tl.program_id(2)&#10;    row = token * tl.num_programs(1) + head&#10;    col = tl.arange(0, WIDTH)&#10;    query = tl.load(queries + row * HEAD + col, mask=col &lt; HEAD, other=0.0).to(tl.float32) * scale&#10;    first = split * keys_per_split&#10;    last = tl.minimum(first + keys_per_split, tl.load(lengths + token))&#10;&#10;    peak, mass = -float(&quot;inf&quot;), 0.0&#10;                 ^&#10;AttributeError(&quot;'float' object has no attribute 'type'&quot;)"/><system-out>kernels/split_reduce/test_decoding.py:62: in test_decode
    attended = decoding.decode(queries, keys, values, lengths, case.splits, spelling, case.warps)
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
kernels/split_reduce/decoding.py:132: in decode
    _attend_split[checked_grid(splits, heads, tokens)](
../../cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/runtime/jit.py:347: in &lt;lambda&gt;
    return lambda *args, **kwargs: self.run(grid=grid, warmup=False, *args, **kwargs)
                                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/triton/patching.py:22: in hook
    return around(stock, *arguments, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/triton/hooks.py:135: in run
    return stock(kernel, *arguments, grid=grid, warmup=warmup, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/runtime/jit.py:569: in run
    kernel = self.compile(src, target=target, options=options.__dict__)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/triton/patching.py:22: in hook
    return around(stock, *arguments, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/triton/hooks.py:211: in _compile
    return compile_now()
           ^^^^^^^^^^^^^
../triton_compat/worker/triton/hooks.py:203: in compile_now
    compiled = stock(source, *arguments, **options)
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/compiler/compiler.py:278: in compile
    module = src.make_ir(options, codegen_fns, module_map, context)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/compiler/compiler.py:81: in make_ir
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
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_decode[splits16-live13-head128-bf16-warps2-inline]" time="0.142"><properties><property name="triton-compat.outcome" value="compile-error"/><property name="triton-compat.launches" value="0"/><property name="triton-compat.culprit" value="_attend_split"/></properties><error type="compile-error" message="AttributeError(&quot;'float' object has no attribute 'type'&quot;), at kernels/split_reduce/decoding.py:31&#10;&#10;CompilationError: at 12:17:&#10;def _attend_split(&#10;    queries, keys, values, lengths, records, scale, capacity, keys_per_split,&#10;    HEAD: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr,&#10;):  # fmt: skip&#10;    split, head, token = tl.program_id(0), tl.program_id(1), tl.program_id(2)&#10;    row = token * tl.num_programs(1) + head&#10;    col = tl.arange(0, WIDTH)&#10;    query = tl.load(queries + row * HEAD + col, mask=col &lt; HEAD, other=0.0).to(tl.float32) * scale&#10;    first = split * keys_per_split&#10;    last = tl.minimum(first + keys_per_split, tl.load(lengths + token))&#10;&#10;    peak, mass = -float(&quot;inf&quot;), 0.0&#10;                 ^&#10;AttributeError(&quot;'float' object has no attribute 'type'&quot;)"/><system-out>kernels/split_reduce/test_decoding.py:62: in test_decode
    attended = decoding.decode(queries, keys, values, lengths, case.splits, spelling, case.warps)
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
kernels/split_reduce/decoding.py:132: in decode
    _attend_split[checked_grid(splits, heads, tokens)](
../../cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/runtime/jit.py:347: in &lt;lambda&gt;
    return lambda *args, **kwargs: self.run(grid=grid, warmup=False, *args, **kwargs)
                                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/triton/patching.py:22: in hook
    return around(stock, *arguments, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/triton/hooks.py:135: in run
    return stock(kernel, *arguments, grid=grid, warmup=warmup, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/runtime/jit.py:569: in run
    kernel = self.compile(src, target=target, options=options.__dict__)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/triton/patching.py:22: in hook
    return around(stock, *arguments, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/triton/hooks.py:211: in _compile
    return compile_now()
           ^^^^^^^^^^^^^
../triton_compat/worker/triton/hooks.py:203: in compile_now
    compiled = stock(source, *arguments, **options)
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/compiler/compiler.py:278: in compile
    module = src.make_ir(options, codegen_fns, module_map, context)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/compiler/compiler.py:81: in make_ir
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
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_decode[splits16-live13-head128-bf16-warps2-materialized]" time="0.165"><properties><property name="triton-compat.outcome" value="compile-error"/><property name="triton-compat.launches" value="0"/><property name="triton-compat.culprit" value="_attend_split"/></properties><error type="compile-error" message="AttributeError(&quot;'float' object has no attribute 'type'&quot;), at kernels/split_reduce/decoding.py:31&#10;&#10;CompilationError: at 12:17:&#10;def _attend_split(&#10;    queries, keys, values, lengths, records, scale, capacity, keys_per_split,&#10;    HEAD: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr,&#10;):  # fmt: skip&#10;    split, head, token = tl.program_id(0), tl.program_id(1), tl.program_id(2)&#10;    row = token * tl.num_programs(1) + head&#10;    col = tl.arange(0, WIDTH)&#10;    query = tl.load(queries + row * HEAD + col, mask=col &lt; HEAD, other=0.0).to(tl.float32) * scale&#10;    first = split * keys_per_split&#10;    last = tl.minimum(first + keys_per_split, tl.load(lengths + token))&#10;&#10;    peak, mass = -float(&quot;inf&quot;), 0.0&#10;                 ^&#10;AttributeError(&quot;'float' object has no attribute 'type'&quot;)"/><system-out>kernels/split_reduce/test_decoding.py:62: in test_decode
    attended = decoding.decode(queries, keys, values, lengths, case.splits, spelling, case.warps)
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
kernels/split_reduce/decoding.py:132: in decode
    _attend_split[checked_grid(splits, heads, tokens)](
../../cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/runtime/jit.py:347: in &lt;lambda&gt;
    return lambda *args, **kwargs: self.run(grid=grid, warmup=False, *args, **kwargs)
                                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/triton/patching.py:22: in hook
    return around(stock, *arguments, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/triton/hooks.py:135: in run
    return stock(kernel, *arguments, grid=grid, warmup=warmup, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/runtime/jit.py:569: in run
    kernel = self.compile(src, target=target, options=options.__dict__)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/triton/patching.py:22: in hook
    return around(stock, *arguments, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/triton/hooks.py:211: in _compile
    return compile_now()
           ^^^^^^^^^^^^^
../triton_compat/worker/triton/hooks.py:203: in compile_now
    compiled = stock(source, *arguments, **options)
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/compiler/compiler.py:278: in compile
    module = src.make_ir(options, codegen_fns, module_map, context)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/compiler/compiler.py:81: in make_ir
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
<testcase classname="kernels/split_reduce/test_decoding.py" name="test_decode[splits16-live13-head128-bf16-warps2-advanced]" time="0.144"><properties><property name="triton-compat.outcome" value="compile-error"/><property name="triton-compat.launches" value="0"/><property name="triton-compat.culprit" value="_attend_split"/></properties><error type="compile-error" message="AttributeError(&quot;'float' object has no attribute 'type'&quot;), at kernels/split_reduce/decoding.py:31&#10;&#10;CompilationError: at 12:17:&#10;def _attend_split(&#10;    queries, keys, values, lengths, records, scale, capacity, keys_per_split,&#10;    HEAD: tl.constexpr, WIDTH: tl.constexpr, TILE: tl.constexpr,&#10;):  # fmt: skip&#10;    split, head, token = tl.program_id(0), tl.program_id(1), tl.program_id(2)&#10;    row = token * tl.num_programs(1) + head&#10;    col = tl.arange(0, WIDTH)&#10;    query = tl.load(queries + row * HEAD + col, mask=col &lt; HEAD, other=0.0).to(tl.float32) * scale&#10;    first = split * keys_per_split&#10;    last = tl.minimum(first + keys_per_split, tl.load(lengths + token))&#10;&#10;    peak, mass = -float(&quot;inf&quot;), 0.0&#10;                 ^&#10;AttributeError(&quot;'float' object has no attribute 'type'&quot;)"/><system-out>kernels/split_reduce/test_decoding.py:62: in test_decode
    attended = decoding.decode(queries, keys, values, lengths, case.splits, spelling, case.warps)
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
kernels/split_reduce/decoding.py:132: in decode
    _attend_split[checked_grid(splits, heads, tokens)](
../../cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/runtime/jit.py:347: in &lt;lambda&gt;
    return lambda *args, **kwargs: self.run(grid=grid, warmup=False, *args, **kwargs)
                                   ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/triton/patching.py:22: in hook
    return around(stock, *arguments, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/triton/hooks.py:135: in run
    return stock(kernel, *arguments, grid=grid, warmup=warmup, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/runtime/jit.py:569: in run
    kernel = self.compile(src, target=target, options=options.__dict__)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/triton/patching.py:22: in hook
    return around(stock, *arguments, **options)
           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../triton_compat/worker/triton/hooks.py:211: in _compile
    return compile_now()
           ^^^^^^^^^^^^^
../triton_compat/worker/triton/hooks.py:203: in compile_now
    compiled = stock(source, *arguments, **options)
               ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/compiler/compiler.py:278: in compile
    module = src.make_ir(options, codegen_fns, module_map, context)
             ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
../../cache/unpacked/triton-3.3.0-98cdcb52a4744c6a/triton/compiler/compiler.py:81: in make_ir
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
<testcase classname="kernels/split_reduce/test_planted_miscompile.py" name="test_a_sum_is_finite" time="0.789"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.control" value="miscompile"/><property name="triton-compat.kernels" value='[["add_partial_sums", 12, 0, 0, []]]'/><property name="triton-compat.findings" value="[{&quot;kind&quot;: &quot;miscompile&quot;, &quot;kernel&quot;: &quot;add_partial_sums&quot;, &quot;message&quot;: &quot;add_partial_sums with HEAD=128, num_warps=4, num_stages=3 is miscompiled by Triton's passes on TTIR.\nIn `total`, 128 elements are wrong. Element 0 is 0.220479 and should be -2.0698, where noise explains at most 0.00071.\nOn a CPU, the front end's IR and the TTIR already disagree.\nThe build has 12 registers and 0 bytes of spills.&quot;, &quot;script&quot;: &quot;cells/triton-3.3.0-gpu/findings/8f7c1b580dcc9a91/repro.py&quot;, &quot;known&quot;: null, &quot;loses_an_update&quot;: false, &quot;place&quot;: &quot;&quot;, &quot;variation&quot;: &quot;&quot;, &quot;needs_a_gpu&quot;: false, &quot;build&quot;: &quot;d56ec3d064&quot;, &quot;reached_by&quot;: &quot;test&quot;, &quot;remedies&quot;: [], &quot;why_no_script&quot;: &quot;&quot;}]"/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 0, "dropped": 0}'/><property name="triton-compat.launched_builds" value="d56ec3d064"/></properties></testcase>
</testsuite>
<testsuite name="rope" tests="32" failures="0" errors="1" skipped="0">
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens1-head128-fp16-interleaved]" time="1.258"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 166, 0, 0, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 3, "dropped": 0}'/><property name="triton-compat.launched_builds" value="0af41de44d"/><property name="triton-compat.sound_builds" value="0af41de44d 484a11812d 84e733a7cf ddcc2440b7"/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens1-head128-fp16-half-split]" time="0.510"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 96, 0, 17408, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 4, "dropped": 0}'/><property name="triton-compat.launched_builds" value="fbbebe6893"/><property name="triton-compat.sound_builds" value="099f156cee 69f1bcc4d4 9ae9e11a55 d86d26e01e fbbebe6893"/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens1-head80-fp32-interleaved]" time="0.452"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 96, 0, 0, []]]'/><property name="triton-compat.hunted" value='{"launches": 2, "neighbours": 0, "dropped": 0}'/><property name="triton-compat.launched_builds" value="4e13b102df"/><property name="triton-compat.sound_builds" value="4e13b102df f47394f7a2"/><property name="triton-compat.varied" value='{"held": ["tokens=2", "3=4", "tokens=5", "head_size=400", "3=1", "3=15"], "wrong": 0, "refused": 7, "left_out": 0, "not_compiled": []}'/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens1-head80-fp32-half-split]" time="0.538"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 150, 0, 17408, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 3, "dropped": 0}'/><property name="triton-compat.launched_builds" value="e3cc984d50"/><property name="triton-compat.sound_builds" value="1d0ebf82e0 1f3514fa33 7b127c798a e3cc984d50"/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens63-head128-fp16-interleaved]" time="0.009"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 166, 0, 0, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 0, "dropped": 0}'/><property name="triton-compat.launched_builds" value="0af41de44d"/><property name="triton-compat.sound_builds" value="0af41de44d"/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens63-head128-fp16-half-split]" time="0.009"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 96, 0, 17408, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 0, "dropped": 0}'/><property name="triton-compat.launched_builds" value="fbbebe6893"/><property name="triton-compat.sound_builds" value="fbbebe6893"/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens63-head80-fp32-interleaved]" time="0.007"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 96, 0, 0, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 3, "dropped": 0}'/><property name="triton-compat.launched_builds" value="4e13b102df"/><property name="triton-compat.sound_builds" value="23e5efc04d 33d0538fc9 4e13b102df c7b01348b9"/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens63-head80-fp32-half-split]" time="0.007"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 150, 0, 17408, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 0, "dropped": 0}'/><property name="triton-compat.launched_builds" value="e3cc984d50"/><property name="triton-compat.sound_builds" value="e3cc984d50"/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens64-head128-fp16-interleaved]" time="0.006"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 166, 0, 0, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 3, "dropped": 0}'/><property name="triton-compat.launched_builds" value="21b5e050b4"/><property name="triton-compat.sound_builds" value="21b5e050b4 5775de6969 759e923f3d ab30e384ed"/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens64-head128-fp16-half-split]" time="0.006"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 96, 0, 17408, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 4, "dropped": 0}'/><property name="triton-compat.launched_builds" value="1fee9bda30"/><property name="triton-compat.sound_builds" value="1fee9bda30 4fa4082346 979d43318d b4097a357c cb7234164c"/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens64-head80-fp32-interleaved]" time="0.006"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 96, 0, 0, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 3, "dropped": 0}'/><property name="triton-compat.launched_builds" value="3a9b4ce4e3"/><property name="triton-compat.sound_builds" value="3a9b4ce4e3 b4d984b7e5 bb3f544376 cd74e9a2cc"/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens64-head80-fp32-half-split]" time="0.006"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 150, 0, 17408, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 3, "dropped": 0}'/><property name="triton-compat.launched_builds" value="6ada129912"/><property name="triton-compat.sound_builds" value="6ada129912 7eeeae3ed0 990a1f0803 ce716458b2"/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens65-head128-fp16-interleaved]" time="0.006"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 166, 0, 0, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 0, "dropped": 0}'/><property name="triton-compat.launched_builds" value="0af41de44d"/><property name="triton-compat.sound_builds" value="0af41de44d"/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens65-head128-fp16-half-split]" time="0.006"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 96, 0, 17408, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 0, "dropped": 0}'/><property name="triton-compat.launched_builds" value="fbbebe6893"/><property name="triton-compat.sound_builds" value="fbbebe6893"/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens65-head80-fp32-interleaved]" time="0.006"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 96, 0, 0, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 0, "dropped": 0}'/><property name="triton-compat.launched_builds" value="4e13b102df"/><property name="triton-compat.sound_builds" value="4e13b102df"/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens65-head80-fp32-half-split]" time="0.006"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 150, 0, 17408, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 0, "dropped": 0}'/><property name="triton-compat.launched_builds" value="e3cc984d50"/><property name="triton-compat.sound_builds" value="e3cc984d50"/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens777-head128-fp16-interleaved]" time="0.011"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 166, 0, 0, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 0, "dropped": 0}'/><property name="triton-compat.launched_builds" value="0af41de44d"/><property name="triton-compat.sound_builds" value="0af41de44d"/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens777-head128-fp16-half-split]" time="0.006"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 96, 0, 17408, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 0, "dropped": 0}'/><property name="triton-compat.launched_builds" value="fbbebe6893"/><property name="triton-compat.sound_builds" value="fbbebe6893"/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens777-head80-fp32-interleaved]" time="0.007"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 96, 0, 0, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 0, "dropped": 0}'/><property name="triton-compat.launched_builds" value="4e13b102df"/><property name="triton-compat.sound_builds" value="4e13b102df"/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_rotate[tokens777-head80-fp32-half-split]" time="0.004"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_rotate", 150, 0, 17408, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 0, "dropped": 0}'/><property name="triton-compat.launched_builds" value="e3cc984d50"/><property name="triton-compat.sound_builds" value="e3cc984d50"/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens1-inline]" time="1.537"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_project_and_rotate", 124, 0, 40960, []]]'/><property name="triton-compat.hunted" value='{"launches": 2, "neighbours": 0, "dropped": 0}'/><property name="triton-compat.launched_builds" value="d64cb191ec"/><property name="triton-compat.sound_builds" value="1f48286c53 d64cb191ec"/><property name="triton-compat.varied" value="{&quot;held&quot;: [&quot;tokens=2&quot;, &quot;value_heads=2&quot;, &quot;tokens=5&quot;, &quot;hidden=1280&quot;, &quot;value_heads=5&quot;], &quot;wrong&quot;: 0, &quot;refused&quot;: 15, &quot;left_out&quot;: 0, &quot;not_compiled&quot;: [{&quot;kind&quot;: &quot;input&quot;, &quot;kernel&quot;: &quot;_project_and_rotate&quot;, &quot;message&quot;: &quot;_project_and_rotate, with head_size=65, fails here, though not on every release or card.\ncompile-error: ValueError: arange's range must be a power of 2&quot;, &quot;script&quot;: &quot;&quot;, &quot;known&quot;: null, &quot;loses_an_update&quot;: false, &quot;place&quot;: &quot;&quot;, &quot;variation&quot;: &quot;head_size=65&quot;, &quot;needs_a_gpu&quot;: false, &quot;build&quot;: &quot;&quot;, &quot;reached_by&quot;: null, &quot;remedies&quot;: [], &quot;why_no_script&quot;: &quot;&quot;}, {&quot;kind&quot;: &quot;input&quot;, &quot;kernel&quot;: &quot;_project_and_rotate&quot;, &quot;message&quot;: &quot;_project_and_rotate, with head_size=1, fails here, though not on every release or card.\ncompile-error: AssertionError: Input shapes should have M &gt;= 16, N &gt;= 16 and K &gt;= 16&quot;, &quot;script&quot;: &quot;&quot;, &quot;known&quot;: null, &quot;loses_an_update&quot;: false, &quot;place&quot;: &quot;&quot;, &quot;variation&quot;: &quot;head_size=1&quot;, &quot;needs_a_gpu&quot;: false, &quot;build&quot;: &quot;&quot;, &quot;reached_by&quot;: null, &quot;remedies&quot;: [], &quot;why_no_script&quot;: &quot;&quot;}, {&quot;kind&quot;: &quot;input&quot;, &quot;kernel&quot;: &quot;_project_and_rotate&quot;, &quot;message&quot;: &quot;_project_and_rotate, with head_size=320, fails here, though not on every release or card.\ncompile-error: ValueError: arange's range must be a power of 2&quot;, &quot;script&quot;: &quot;&quot;, &quot;known&quot;: null, &quot;loses_an_update&quot;: false, &quot;place&quot;: &quot;&quot;, &quot;variation&quot;: &quot;head_size=320&quot;, &quot;needs_a_gpu&quot;: false, &quot;build&quot;: &quot;&quot;, &quot;reached_by&quot;: null, &quot;remedies&quot;: [], &quot;why_no_script&quot;: &quot;&quot;}, {&quot;kind&quot;: &quot;input&quot;, &quot;kernel&quot;: &quot;_project_and_rotate&quot;, &quot;message&quot;: &quot;_project_and_rotate, with hidden=1280, head_size=320, fails here, though not on every release or card.\ncompile-error: ValueError: arange's range must be a power of 2&quot;, &quot;script&quot;: &quot;&quot;, &quot;known&quot;: null, &quot;loses_an_update&quot;: false, &quot;place&quot;: &quot;&quot;, &quot;variation&quot;: &quot;hidden=1280,head_size=320&quot;, &quot;needs_a_gpu&quot;: false, &quot;build&quot;: &quot;&quot;, &quot;reached_by&quot;: null, &quot;remedies&quot;: [], &quot;why_no_script&quot;: &quot;&quot;}]}"/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens1-materialized]" time="0.890"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_project_and_rotate", 124, 0, 40960, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 3, "dropped": 0}'/><property name="triton-compat.launched_builds" value="b3ecb06634"/><property name="triton-compat.sound_builds" value="8f622c884d b3ecb06634 c70a7839fc e587051a7c"/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens63-inline]" time="0.038"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_project_and_rotate", 124, 0, 40960, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 3, "dropped": 0}'/><property name="triton-compat.launched_builds" value="d64cb191ec"/><property name="triton-compat.sound_builds" value="1514643972 41728ed3e7 d64cb191ec f158cd0f48"/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens63-materialized]" time="0.009"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_project_and_rotate", 124, 0, 40960, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 0, "dropped": 0}'/><property name="triton-compat.launched_builds" value="b3ecb06634"/><property name="triton-compat.sound_builds" value="b3ecb06634"/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens64-inline]" time="0.008"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_project_and_rotate", 124, 0, 40960, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 3, "dropped": 0}'/><property name="triton-compat.launched_builds" value="c725fcb47f"/><property name="triton-compat.sound_builds" value="126dd14c25 835266cdfe c725fcb47f cebd81dc2e"/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens64-materialized]" time="0.008"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_project_and_rotate", 124, 0, 40960, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 3, "dropped": 0}'/><property name="triton-compat.launched_builds" value="9ca9963451"/><property name="triton-compat.sound_builds" value="23d4de5131 37ac42e8a7 9ca9963451 9d078c698c"/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens65-inline]" time="0.008"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_project_and_rotate", 124, 0, 40960, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 0, "dropped": 0}'/><property name="triton-compat.launched_builds" value="d64cb191ec"/><property name="triton-compat.sound_builds" value="d64cb191ec"/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens65-materialized]" time="0.007"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_project_and_rotate", 124, 0, 40960, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 0, "dropped": 0}'/><property name="triton-compat.launched_builds" value="b3ecb06634"/><property name="triton-compat.sound_builds" value="b3ecb06634"/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens777-inline]" time="0.008"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_project_and_rotate", 124, 0, 40960, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 0, "dropped": 0}'/><property name="triton-compat.launched_builds" value="d64cb191ec"/><property name="triton-compat.sound_builds" value="d64cb191ec"/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_fused_projection[tokens777-materialized]" time="0.008"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.kernels" value='[["_project_and_rotate", 124, 0, 40960, []]]'/><property name="triton-compat.hunted" value='{"launches": 1, "neighbours": 0, "dropped": 0}'/><property name="triton-compat.launched_builds" value="b3ecb06634"/><property name="triton-compat.sound_builds" value="b3ecb06634"/></properties></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_unmasked_table_read[tokens65]" time="0.857"><properties><property name="triton-compat.outcome" value="memory-fault"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.control" value="memory-fault"/><property name="triton-compat.kernels" value='[["_project_and_rotate", 122, 0, 40960, []]]'/><property name="triton-compat.culprit" value="_project_and_rotate"/></properties><error type="memory-fault" message="_project_and_rotate: Invalid __global__ read of size 16 bytes, at rotary.py:64&#10;    by thread (96,0,0) in block (1,0,0) Access to 0x7f29d0839e00 is out of bounds and is 1,536 bytes before the nearest allocation at 0x7f29d083a400 of size 133,120 bytes (256 such accesses)"/><system-out>kernels/rope/test_rotary.py:37: in test_unmasked_table_read
    check_fused(tokens, "inline", mask_table=False)
kernels/rope/test_rotary.py:16: in check_fused
    assert_close(projected, reference.project_and_rotate(x, weight, table, query_and_key_heads))
E   AssertionError: 192 of 16,640 elements are NaN on one side only; first at [64, 0, 0]: nan, expected -10.6226</system-out></testcase>
<testcase classname="kernels/rope/test_rotary.py" name="test_unmasked_table_read_at_a_whole_tile[tokens64]" time="0.010"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.control" value="input"/><property name="triton-compat.kernels" value='[["_project_and_rotate", 122, 0, 40960, []]]'/><property name="triton-compat.findings" value='[{"kind": "input", "kernel": "_project_and_rotate", "message": "_project_and_rotate, with tokens=65, reads up to 16,128 bytes past the end of `table` (16,640 bytes); 4032 of 4096 lanes are outside in program (1, 0, 0), at kernels/rope/rotary.py:64\n    angles = tl.load(table + token[:, None] * HEAD + col)", "script": "", "known": null, "loses_an_update": false, "place": "kernels/rope/rotary.py:64", "variation": "tokens=65", "needs_a_gpu": false, "build": "", "reached_by": null, "remedies": [], "why_no_script": ""}]'/><property name="triton-compat.hunted" value='{"launches": 2, "neighbours": 3, "dropped": 0}'/><property name="triton-compat.launched_builds" value="8fb3a985bb"/><property name="triton-compat.sound_builds" value="075e3da6f8 700738b619 8bbf7a0c02 8fb3a985bb f6d33d5eb1"/><property name="triton-compat.varied" value="{&quot;held&quot;: [&quot;tokens=320&quot;, &quot;hidden=1280&quot;], &quot;wrong&quot;: 2, &quot;refused&quot;: 15, &quot;left_out&quot;: 0, &quot;not_compiled&quot;: [{&quot;kind&quot;: &quot;input&quot;, &quot;kernel&quot;: &quot;_project_and_rotate&quot;, &quot;message&quot;: &quot;_project_and_rotate, with head_size=65, fails here, though not on every release or card.\ncompile-error: ValueError: arange's range must be a power of 2&quot;, &quot;script&quot;: &quot;&quot;, &quot;known&quot;: null, &quot;loses_an_update&quot;: false, &quot;place&quot;: &quot;&quot;, &quot;variation&quot;: &quot;head_size=65&quot;, &quot;needs_a_gpu&quot;: false, &quot;build&quot;: &quot;&quot;, &quot;reached_by&quot;: null, &quot;remedies&quot;: [], &quot;why_no_script&quot;: &quot;&quot;}, {&quot;kind&quot;: &quot;input&quot;, &quot;kernel&quot;: &quot;_project_and_rotate&quot;, &quot;message&quot;: &quot;_project_and_rotate, with head_size=1, fails here, though not on every release or card.\ncompile-error: AssertionError: Input shapes should have M &gt;= 16, N &gt;= 16 and K &gt;= 16&quot;, &quot;script&quot;: &quot;&quot;, &quot;known&quot;: null, &quot;loses_an_update&quot;: false, &quot;place&quot;: &quot;&quot;, &quot;variation&quot;: &quot;head_size=1&quot;, &quot;needs_a_gpu&quot;: false, &quot;build&quot;: &quot;&quot;, &quot;reached_by&quot;: null, &quot;remedies&quot;: [], &quot;why_no_script&quot;: &quot;&quot;}, {&quot;kind&quot;: &quot;input&quot;, &quot;kernel&quot;: &quot;_project_and_rotate&quot;, &quot;message&quot;: &quot;_project_and_rotate, with head_size=320, fails here, though not on every release or card.\ncompile-error: ValueError: arange's range must be a power of 2&quot;, &quot;script&quot;: &quot;&quot;, &quot;known&quot;: null, &quot;loses_an_update&quot;: false, &quot;place&quot;: &quot;&quot;, &quot;variation&quot;: &quot;head_size=320&quot;, &quot;needs_a_gpu&quot;: false, &quot;build&quot;: &quot;&quot;, &quot;reached_by&quot;: null, &quot;remedies&quot;: [], &quot;why_no_script&quot;: &quot;&quot;}, {&quot;kind&quot;: &quot;input&quot;, &quot;kernel&quot;: &quot;_project_and_rotate&quot;, &quot;message&quot;: &quot;_project_and_rotate, with tokens=320, hidden=1280, head_size=320, fails here, though not on every release or card.\ncompile-error: ValueError: arange's range must be a power of 2&quot;, &quot;script&quot;: &quot;&quot;, &quot;known&quot;: null, &quot;loses_an_update&quot;: false, &quot;place&quot;: &quot;&quot;, &quot;variation&quot;: &quot;tokens=320,hidden=1280,head_size=320&quot;, &quot;needs_a_gpu&quot;: false, &quot;build&quot;: &quot;&quot;, &quot;reached_by&quot;: null, &quot;remedies&quot;: [], &quot;why_no_script&quot;: &quot;&quot;}]}"/></properties></testcase>
</testsuite>
<testsuite name="paged_attention" tests="6" failures="1" errors="1" skipped="0">
<testcase classname="kernels/paged_attention/test_prefill.py" name="test_paged_equals_contiguous[tokens200]" time="2.224"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="2"/><property name="triton-compat.kernels" value='[["_attend", 188, 0, 81920, []]]'/><property name="triton-compat.hunted" value='{"launches": 2, "neighbours": 0, "dropped": 0}'/><property name="triton-compat.launched_builds" value="a255996980"/><property name="triton-compat.sound_builds" value="a255996980"/><property name="triton-compat.varied" value='{"held": ["sequences=transposed", "sequences=gaps", "batch[0][0]=131", "batch[0][1]=71", "LAYERS=18", "batch[0][0]=1", "batch[0][0]=650", "batch[0][1]=350", "batch[1]=20", "batch[2]=1", "LAYERS=1", "LAYERS=85", "scale:batch[0][0]=5200,batch[0][1]=2800,batch[1]=160,LAYERS=680"], "wrong": 0, "refused": 19, "left_out": 0, "not_compiled": [{"kind": "input", "kernel": "_attend", "message": "_attend, with batch[1]=6, batch[2]=3, shape[2]=3, 3 in place of 2, fails here, though not on every release or card.\ncompile-error: `if` conditionals can only accept values of type {int, bool, NoneType}, not objects of type Tensor", "script": "", "known": null, "loses_an_update": false, "place": "", "variation": "batch[1]=6,batch[2]=3,shape[2]=3,2=3", "needs_a_gpu": false, "build": "", "reached_by": null, "remedies": [], "why_no_script": ""}]}'/></properties></testcase>
<testcase classname="kernels/paged_attention/test_prefill.py" name="test_paged_equals_contiguous[tokens4096]" time="0.021"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="2"/><property name="triton-compat.kernels" value='[["_attend", 188, 0, 81920, []]]'/><property name="triton-compat.hunted" value='{"launches": 2, "neighbours": 0, "dropped": 2}'/><property name="triton-compat.launched_builds" value="33bd15acee"/><property name="triton-compat.sound_builds" value="33bd15acee"/></properties></testcase>
<testcase classname="kernels/paged_attention/test_prefill.py" name="test_paged_equals_contiguous[tokens32768]" time="0.165"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="2"/><property name="triton-compat.kernels" value='[["_attend", 188, 0, 81920, []]]'/><property name="triton-compat.hunted" value='{"launches": 0, "neighbours": 0, "dropped": 2}'/><property name="triton-compat.launched_builds" value="33bd15acee"/></properties></testcase>
<testcase classname="kernels/paged_attention/test_prefill.py" name="test_32_bit_offsets[tokens32768]" time="1.277"><properties><property name="triton-compat.outcome" value="memory-fault"/><property name="triton-compat.launches" value="1"/><property name="triton-compat.control" value="wrong-result memory-fault"/><property name="triton-compat.kernels" value='[["_attend", 187, 0, 81920, []]]'/><property name="triton-compat.culprit" value="_attend"/></properties><error type="memory-fault" message="_attend: Invalid __global__ read of size 16 bytes, at attention.py:43&#10;    by thread (0,0,0) in block (35,0,0) Access to 0x7f4099a00000 is out of bounds and is 3,563,061,248 bytes before the nearest allocation at 0x7f416e000000 of size 536,870,912 bytes (256 such accesses)&#10;&#10;Without memcheck it is memory-fault: _attend, launched at kernels/paged_attention/attention.py:74 on a grid of (313, 64, 3): CUDA error: an illegal memory access was encountered"/><system-out>kernels/paged_attention/test_prefill.py:74: in test_32_bit_offsets
    check(batch, wide_offsets=False)
kernels/paged_attention/test_prefill.py:56: in check
    pytest.fail(f"{int((~paged.isfinite()).sum()):,} of {paged.numel():,} elements are not finite")
E   Failed: 229,113,856 of 268,435,456 elements are not finite</system-out></testcase>
<testcase classname="kernels/paged_attention/test_prefill.py" name="test_stale_rows[tokens200]" time="1.461"><properties><property name="triton-compat.outcome" value="wrong-result"/><property name="triton-compat.launches" value="2"/><property name="triton-compat.control" value="wrong-result"/><property name="triton-compat.kernels" value='[["_attend", 188, 0, 81920, []], ["_attend", 188, 0, 81920, []]]'/><property name="triton-compat.hunted" value='{"launches": 2, "neighbours": 4, "dropped": 0}'/><property name="triton-compat.launched_builds" value="8f2d8a5af1 a255996980"/><property name="triton-compat.sound_builds" value="13d9926f32 6e638e10e8 7b68e64c17 845a9728b8 8f2d8a5af1 a255996980"/></properties><failure type="wrong-result" message="Failed: 4,096 of 102,400 elements are not finite&#10;&#10;The test launched _attend."/><system-out>kernels/paged_attention/test_prefill.py:80: in test_stale_rows
    check(batch, mask_unused_rows=False)
kernels/paged_attention/test_prefill.py:56: in check
    pytest.fail(f"{int((~paged.isfinite()).sum()):,} of {paged.numel():,} elements are not finite")
E   Failed: 4,096 of 102,400 elements are not finite</system-out></testcase>
<testcase classname="kernels/paged_attention/test_prefill.py" name="test_32_bit_offsets_in_a_small_pool[tokens200]" time="0.599"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="2"/><property name="triton-compat.control" value="size-limit"/><property name="triton-compat.kernels" value='[["_attend", 187, 0, 81920, []], ["_attend", 188, 0, 81920, []]]'/><property name="triton-compat.findings" value='[{"kind": "size-limit", "kernel": "_attend", "message": "_attend is right up to 2^31 elements of `keys`. Then an offset wraps, at kernels/paged_attention/attention.py:43\nIt fails with batch[0][0]=4680, batch[0][1]=2520, batch[1]=144, LAYERS=612: an offset wraps, and it reads up to 4,138,008,576 bytes before the start of `keys` (4,572,315,648 bytes); 8192 of 8192 lanes are outside in program (0, 0, 0), at kernels/paged_attention/attention.py:43\n    logits = tl.dot(query, tl.trans(tl.load(keys + at_page + in_page, mask=used, other=0.0))) * scale\nThat is 2,286,157,824 elements, and 4,867 MiB in all. Its corners held with 2,045,509,632.", "script": "", "known": null, "loses_an_update": false, "place": "kernels/paged_attention/attention.py:43", "variation": "scale:batch[0][0]=4680,batch[0][1]=2520,batch[1]=144,LAYERS=612", "needs_a_gpu": false, "build": "", "reached_by": null, "remedies": [], "why_no_script": ""}]'/><property name="triton-compat.hunted" value='{"launches": 2, "neighbours": 2, "dropped": 0}'/><property name="triton-compat.launched_builds" value="48719dd29a a255996980"/><property name="triton-compat.sound_builds" value="48719dd29a 4ad31bca3c a255996980 c5c1e3dd09"/><property name="triton-compat.varied" value='{"held": ["sequences=transposed", "sequences=gaps", "batch[0][0]=131", "batch[0][1]=71", "LAYERS=18", "batch[0][0]=1", "batch[0][0]=650", "batch[0][1]=350", "batch[1]=20", "batch[2]=1", "LAYERS=1", "LAYERS=85"], "wrong": 1, "refused": 19, "left_out": 0, "not_compiled": []}'/></properties></testcase>
</testsuite>
<testsuite name="chunked_prefill" tests="6" failures="1" errors="0" skipped="0">
<testcase classname="kernels/chunked_prefill/test_chunks.py" name="test_chunked_equals_whole[tokens32]" time="0.999"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="12"/><property name="triton-compat.kernels" value='[["_rotate", 96, 0, 17408, []], ["_attend", 188, 0, 81920, []]]'/><property name="triton-compat.hunted" value='{"launches": 6, "neighbours": 0, "dropped": 0}'/><property name="triton-compat.launched_builds" value="1fee9bda30 a255996980"/><property name="triton-compat.sound_builds" value="1fee9bda30 a255996980"/><property name="triton-compat.varied" value='{"held": ["tokens=33", "tokens=1", "tokens=160"], "wrong": 0, "refused": 0, "left_out": 0, "not_compiled": []}'/></properties></testcase>
<testcase classname="kernels/chunked_prefill/test_chunks.py" name="test_chunked_equals_whole[tokens511]" time="0.039"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="12"/><property name="triton-compat.kernels" value='[["_rotate", 96, 0, 17408, []], ["_attend", 188, 0, 81920, []]]'/><property name="triton-compat.hunted" value='{"launches": 6, "neighbours": 6, "dropped": 0}'/><property name="triton-compat.launched_builds" value="a255996980 fbbebe6893"/><property name="triton-compat.sound_builds" value="099f156cee 69f1bcc4d4 6e638e10e8 7b68e64c17 9ae9e11a55 a255996980 d86d26e01e fbbebe6893"/></properties></testcase>
<testcase classname="kernels/chunked_prefill/test_chunks.py" name="test_chunked_equals_whole[tokens512]" time="0.029"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="12"/><property name="triton-compat.kernels" value='[["_rotate", 96, 0, 17408, []], ["_attend", 188, 0, 81920, []]]'/><property name="triton-compat.hunted" value='{"launches": 6, "neighbours": 4, "dropped": 0}'/><property name="triton-compat.launched_builds" value="1fee9bda30 a255996980"/><property name="triton-compat.sound_builds" value="1fee9bda30 4fa4082346 979d43318d a255996980 b4097a357c cb7234164c"/></properties></testcase>
<testcase classname="kernels/chunked_prefill/test_chunks.py" name="test_chunked_equals_whole[tokens513]" time="0.040"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="18"/><property name="triton-compat.kernels" value='[["_rotate", 96, 0, 17408, []], ["_attend", 188, 0, 81920, []]]'/><property name="triton-compat.hunted" value='{"launches": 6, "neighbours": 0, "dropped": 0}'/><property name="triton-compat.launched_builds" value="1fee9bda30 a255996980"/><property name="triton-compat.sound_builds" value="1fee9bda30 a255996980"/></properties></testcase>
<testcase classname="kernels/chunked_prefill/test_chunks.py" name="test_chunked_equals_whole[tokens1500]" time="0.041"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="24"/><property name="triton-compat.kernels" value='[["_rotate", 96, 0, 17408, []], ["_attend", 188, 0, 81920, []]]'/><property name="triton-compat.hunted" value='{"launches": 6, "neighbours": 0, "dropped": 0}'/><property name="triton-compat.launched_builds" value="1fee9bda30 a255996980"/><property name="triton-compat.sound_builds" value="1fee9bda30 a255996980"/></properties></testcase>
<testcase classname="kernels/chunked_prefill/test_chunks.py" name="test_batch_axis_on_the_wrong_side[tokens513]" time="1.010"><properties><property name="triton-compat.outcome" value="wrong-result"/><property name="triton-compat.launches" value="18"/><property name="triton-compat.control" value="wrong-result"/><property name="triton-compat.kernels" value='[["_rotate", 96, 0, 17408, []], ["_attend", 188, 0, 81920, []]]'/><property name="triton-compat.hunted" value='{"launches": 6, "neighbours": 2, "dropped": 0}'/><property name="triton-compat.launched_builds" value="1fee9bda30 7878878466 a255996980"/><property name="triton-compat.sound_builds" value="12abf33f0d 1fee9bda30 7878878466 a255996980 a57971bdd3"/></properties><failure type="wrong-result" message="AssertionError: 65,441 of 65,664 elements are off, by up to 5.53 against a limit of 0.00859; first at [1, 0]: 2.7832, expected 2.27344&#10;&#10;The test launched _rotate, _attend."/><system-out>kernels/chunked_prefill/test_chunks.py:23: in test_batch_axis_on_the_wrong_side
    check(tokens, batch_axis=1)
kernels/chunked_prefill/test_chunks.py:11: in check
    assert_close(chunked, model.prefill_whole(weights, prompt))
E   AssertionError: 65,441 of 65,664 elements are off, by up to 5.53 against a limit of 0.00859; first at [1, 0]: 2.7832, expected 2.27344</system-out></testcase>
</testsuite>
<testsuite name="graph_reuse" tests="6" failures="2" errors="0" skipped="0">
<testcase classname="kernels/graph_reuse/test_rebuilding.py" name="test_rebuilt_graphs[drops-pre-norm-eager]" time="2.196"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="8"/><property name="triton-compat.kernels" value='[["_add_and_norm", 16, 0, 16, []], ["_rotate", 168, 0, 0, []], ["_add_and_norm", 16, 0, 16, []]]'/><property name="triton-compat.hunted" value='{"launches": 7, "neighbours": 0, "dropped": 0}'/><property name="triton-compat.launched_builds" value="037a603d94 eb1b13d55a fc52c2828f"/><property name="triton-compat.sound_builds" value="037a603d94 eb1b13d55a fc52c2828f"/><property name="triton-compat.varied" value='{"held": ["x+residual=transposed", "x+residual=gaps", "graphs[0][0]=34", "graphs[1][0]=34", "graphs[0][0]=1", "graphs[1][0]=1"], "wrong": 0, "refused": 3, "left_out": 0, "not_compiled": []}'/></properties></testcase>
<testcase classname="kernels/graph_reuse/test_rebuilding.py" name="test_rebuilt_graphs[drops-pre-norm-captured]" time="0.325"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="8"/><property name="triton-compat.kernels" value='[["_add_and_norm", 16, 0, 16, []], ["_rotate", 168, 0, 0, []], ["_add_and_norm", 16, 0, 16, []]]'/><property name="triton-compat.hunted" value='{"launches": 4, "neighbours": 11, "dropped": 0}'/><property name="triton-compat.launched_builds" value="037a603d94 eb1b13d55a fc52c2828f"/><property name="triton-compat.sound_builds" value="037a603d94 31ab4128bb 4a7bce551f 4cbde0b0ba 547c69a19a 81c217718d a5a4cd88e7 a71986daac a94b9333c1 a9d6c3ad69 bde21dfe2b c381f7b096 eb1b13d55a fc52c2828f"/></properties></testcase>
<testcase classname="kernels/graph_reuse/test_rebuilding.py" name="test_rebuilt_graphs[mixed-eager]" time="0.028"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="20"/><property name="triton-compat.kernels" value='[["_add_and_norm", 16, 0, 16, []], ["_rotate", 168, 0, 0, []], ["_add_and_norm", 16, 0, 16, []]]'/><property name="triton-compat.hunted" value='{"launches": 9, "neighbours": 0, "dropped": 0}'/><property name="triton-compat.launched_builds" value="037a603d94 eb1b13d55a fc52c2828f"/><property name="triton-compat.sound_builds" value="037a603d94 eb1b13d55a fc52c2828f"/></properties></testcase>
<testcase classname="kernels/graph_reuse/test_rebuilding.py" name="test_rebuilt_graphs[mixed-captured]" time="0.232"><properties><property name="triton-compat.outcome" value="passed"/><property name="triton-compat.launches" value="20"/><property name="triton-compat.kernels" value='[["_add_and_norm", 16, 0, 16, []], ["_rotate", 168, 0, 0, []], ["_add_and_norm", 16, 0, 16, []]]'/><property name="triton-compat.hunted" value='{"launches": 8, "neighbours": 0, "dropped": 0}'/><property name="triton-compat.launched_builds" value="037a603d94 6efe5239d2 eb1b13d55a fc52c2828f"/><property name="triton-compat.sound_builds" value="037a603d94 6efe5239d2 eb1b13d55a fc52c2828f"/></properties></testcase>
<testcase classname="kernels/graph_reuse/test_rebuilding.py" name="test_reset_keeps_a_pointer[eager]" time="1.113"><properties><property name="triton-compat.outcome" value="wrong-result"/><property name="triton-compat.launches" value="6"/><property name="triton-compat.control" value="wrong-result"/><property name="triton-compat.kernels" value='[["_add_and_norm", 16, 0, 16, []], ["_rotate", 168, 0, 0, []]]'/><property name="triton-compat.hunted" value='{"launches": 6, "neighbours": 0, "dropped": 0}'/><property name="triton-compat.launched_builds" value="037a603d94 eb1b13d55a"/><property name="triton-compat.sound_builds" value="037a603d94 eb1b13d55a"/></properties><failure type="wrong-result" message="AssertionError: 4,224 of 4,224 elements are off, by up to 25.1 against a limit of 1.46e-05; first at [0, 0, 0]: -1.60959, expected 0.891587&#10;&#10;The test launched _add_and_norm, _rotate."/><system-out>kernels/graph_reuse/test_rebuilding.py:39: in test_reset_keeps_a_pointer
    check(DROPS_PRE_NORM, capture, forget_pre_norm=False)
kernels/graph_reuse/test_rebuilding.py:24: in check
    assert_close(runner.run(x, residual, table), reference.rotate(normed, table, "interleaved"))
E   AssertionError: 4,224 of 4,224 elements are off, by up to 25.1 against a limit of 1.46e-05; first at [0, 0, 0]: -1.60959, expected 0.891587</system-out></testcase>
<testcase classname="kernels/graph_reuse/test_rebuilding.py" name="test_reset_keeps_a_pointer[captured]" time="0.046"><properties><property name="triton-compat.outcome" value="wrong-result"/><property name="triton-compat.launches" value="8"/><property name="triton-compat.control" value="wrong-result"/><property name="triton-compat.kernels" value='[["_add_and_norm", 16, 0, 16, []], ["_rotate", 168, 0, 0, []]]'/><property name="triton-compat.hunted" value='{"launches": 4, "neighbours": 0, "dropped": 0}'/><property name="triton-compat.launched_builds" value="037a603d94 eb1b13d55a"/><property name="triton-compat.sound_builds" value="037a603d94 eb1b13d55a"/></properties><failure type="wrong-result" message="AssertionError: 4,224 of 4,224 elements are off, by up to 25.1 against a limit of 1.46e-05; first at [0, 0, 0]: -1.60959, expected 0.891587&#10;&#10;The test launched _add_and_norm, _rotate."/><system-out>kernels/graph_reuse/test_rebuilding.py:39: in test_reset_keeps_a_pointer
    check(DROPS_PRE_NORM, capture, forget_pre_norm=False)
kernels/graph_reuse/test_rebuilding.py:24: in check
    assert_close(runner.run(x, residual, table), reference.rotate(normed, table, "interleaved"))
E   AssertionError: 4,224 of 4,224 elements are off, by up to 25.1 against a limit of 1.46e-05; first at [0, 0, 0]: -1.60959, expected 0.891587</system-out></testcase>
</testsuite>
</testsuites>
