<abi-corpus version='2.1' soname='libmgpu.so.0'>
  <elf-function-symbols>
    <elf-symbol name='mgpu_bit_reverse' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_find_primes' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_last_error' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_ntt_extend' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_ntt_forward' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_ntt_inverse' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_ntt_multiply' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_ntt_plan_create' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_ntt_plan_destroy' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_ntt_plan_get_info' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_ntt_workspace_size' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_transpose' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_version' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='mgpu.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <class-decl name='mgpu_ntt_config' size-in-bits='512' is-struct='yes' visibility='default' id='2c92dc76'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='log_n' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='ring' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='field' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='moduli' type-id='713a56f5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='modulus_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='element_bytes' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='preset' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='coset' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='roots' type-id='713a56f5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='generators' type-id='713a56f5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='shifts' type-id='713a56f5' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='mgpu_ntt_options' size-in-bits='768' is-struct='yes' visibility='default' id='c04ddc06'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='coefficient_order' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='evaluation_order' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='log_blowup' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='limb_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='limb_primes' type-id='a6798dcc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='out_element_stride' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='out_limb_stride' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='out_batch_stride' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='in_element_stride' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='in_limb_stride' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='in_batch_stride' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='workspace' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='workspace_bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='mgpu_ntt_plan_info' size-in-bits='448' is-struct='yes' visibility='default' id='af6e1ca0'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='log_n' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='ring' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='element_bytes' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='modulus_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='table_bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='moduli' type-id='713a56f5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='roots' type-id='713a56f5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='shifts' type-id='713a56f5' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int32_t' type-id='95e97e5e' id='33f57a65'/>
    <typedef-decl name='__uint32_t' type-id='f0981eeb' id='62f1140c'/>
    <typedef-decl name='__uint64_t' type-id='f0981eec' id='8910171f'/>
    <typedef-decl name='int32_t' type-id='33f57a65' id='3ff5601b'/>
    <typedef-decl name='mgpu_context' type-id='56072b4a' id='b99f7617'/>
    <typedef-decl name='mgpu_ntt_config' type-id='2c92dc76' id='67b8a001'/>
    <typedef-decl name='mgpu_ntt_options' type-id='c04ddc06' id='4c8fc5d7'/>
    <typedef-decl name='mgpu_ntt_plan' type-id='aac7fb8b' id='ed6e8cbc'/>
    <typedef-decl name='mgpu_ntt_plan_info' type-id='af6e1ca0' id='e11d5201'/>
    <typedef-decl name='mgpu_status' type-id='3ff5601b' id='9fdf2f3e'/>
    <typedef-decl name='mgpu_stream' type-id='2a0d132b' id='63a22c4c'/>
    <typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eeb'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eec'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <qualified-type-def type-id='67b8a001' const='yes' id='acdc54f1'/>
    <pointer-type-def type-id='acdc54f1' size-in-bits='64' id='f9d994c1'/>
    <qualified-type-def type-id='4c8fc5d7' const='yes' id='7f8b2c47'/>
    <pointer-type-def type-id='7f8b2c47' size-in-bits='64' id='3516ef97'/>
    <qualified-type-def type-id='ed6e8cbc' const='yes' id='4ff90ecc'/>
    <pointer-type-def type-id='4ff90ecc' size-in-bits='64' id='cb127412'/>
    <qualified-type-def type-id='8f92235e' const='yes' id='b9930aae'/>
    <pointer-type-def type-id='b9930aae' size-in-bits='64' id='a6798dcc'/>
    <qualified-type-def type-id='9c313c2d' const='yes' id='c3b7ba7d'/>
    <pointer-type-def type-id='c3b7ba7d' size-in-bits='64' id='713a56f5'/>
    <pointer-type-def type-id='b99f7617' size-in-bits='64' id='09760b08'/>
    <pointer-type-def type-id='ed6e8cbc' size-in-bits='64' id='a0a3647b'/>
    <pointer-type-def type-id='a0a3647b' size-in-bits='64' id='3236eb83'/>
    <pointer-type-def type-id='e11d5201' size-in-bits='64' id='d9c4a956'/>
    <pointer-type-def type-id='63a22c4c' size-in-bits='64' id='0c27caab'/>
    <pointer-type-def type-id='9c313c2d' size-in-bits='64' id='5d6479ae'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <class-decl name='mgpu_context' is-struct='yes' visibility='default' is-declaration-only='yes' id='56072b4a'/>
    <class-decl name='mgpu_ntt_plan' is-struct='yes' visibility='default' is-declaration-only='yes' id='aac7fb8b'/>
    <class-decl name='mgpu_stream' is-struct='yes' visibility='default' is-declaration-only='yes' id='2a0d132b'/>
    <type-decl name='void' id='48b5725f'/>
    <function-decl name='mgpu_last_error' mangled-name='mgpu_last_error' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_last_error@@MGPU_0.1'>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='mgpu_ntt_plan_create' mangled-name='mgpu_ntt_plan_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_ntt_plan_create@@MGPU_0.1'>
      <parameter type-id='09760b08'/>
      <parameter type-id='f9d994c1'/>
      <parameter type-id='3236eb83'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_ntt_plan_destroy' mangled-name='mgpu_ntt_plan_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_ntt_plan_destroy@@MGPU_0.1'>
      <parameter type-id='a0a3647b'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='mgpu_ntt_plan_get_info' mangled-name='mgpu_ntt_plan_get_info' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_ntt_plan_get_info@@MGPU_0.1'>
      <parameter type-id='cb127412'/>
      <parameter type-id='d9c4a956'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_ntt_forward' mangled-name='mgpu_ntt_forward' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_ntt_forward@@MGPU_0.1'>
      <parameter type-id='cb127412'/>
      <parameter type-id='0c27caab'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='3516ef97'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_ntt_inverse' mangled-name='mgpu_ntt_inverse' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_ntt_inverse@@MGPU_0.1'>
      <parameter type-id='cb127412'/>
      <parameter type-id='0c27caab'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='3516ef97'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_ntt_extend' mangled-name='mgpu_ntt_extend' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_ntt_extend@@MGPU_0.1'>
      <parameter type-id='cb127412'/>
      <parameter type-id='cb127412'/>
      <parameter type-id='0c27caab'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='3516ef97'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_ntt_multiply' mangled-name='mgpu_ntt_multiply' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_ntt_multiply@@MGPU_0.1'>
      <parameter type-id='cb127412'/>
      <parameter type-id='0c27caab'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='3516ef97'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_ntt_workspace_size' mangled-name='mgpu_ntt_workspace_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_ntt_workspace_size@@MGPU_0.1'>
      <parameter type-id='cb127412'/>
      <parameter type-id='5d6479ae'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='3516ef97'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_find_primes' mangled-name='mgpu_find_primes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_find_primes@@MGPU_0.1'>
      <parameter type-id='5d6479ae'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_bit_reverse' mangled-name='mgpu_bit_reverse' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_bit_reverse@@MGPU_0.1'>
      <parameter type-id='0c27caab'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_transpose' mangled-name='mgpu_transpose' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_transpose@@MGPU_0.1'>
      <parameter type-id='0c27caab'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_version' mangled-name='mgpu_version' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_version@@MGPU_0.1'>
      <return type-id='8f92235e'/>
    </function-decl>
  </abi-instr>
</abi-corpus>
