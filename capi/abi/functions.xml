<abi-corpus version='2.1' soname='libmgpu.so.0'>
  <elf-function-symbols>
    <elf-symbol name='mgpu_all_gather' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_all_to_all' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_alloc' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_alloc_upload' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_barrier' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_bit_reverse' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_broadcast' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_cleanup' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_context_stream' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_device_count' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_device_get_attribute' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_device_get_info' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_device_get_link' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_device_get_memory' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_dist_forward' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_dist_forward_batch' version='MGPU_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_dist_inverse' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_dist_inverse_batch' version='MGPU_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_dist_plan_create' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_dist_plan_destroy' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_dist_plan_get_shard' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_distribute_work' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_download' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_download_async' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_event_create' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_event_destroy' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_event_elapsed' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_event_query' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_event_record' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_event_sync' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_fhe_create' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_fhe_decrypt' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_fhe_destroy' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_fhe_encrypt' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_fhe_generate_key' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_fhe_generate_switching_key' version='MGPU_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_fhe_key_create' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_fhe_key_destroy' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_fhe_key_import' version='MGPU_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_fhe_key_size' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_fhe_linear_transform' version='MGPU_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_fhe_matrix_create' version='MGPU_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_fhe_matrix_destroy' version='MGPU_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_fhe_multiply' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_fhe_multiply_add' version='MGPU_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_fhe_relinearize' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_fhe_rotate' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_fhe_rotate_many' version='MGPU_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_fhe_switch_secret' version='MGPU_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_find_primes' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_free' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_free_all' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_gather' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_get_counters' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_graph_begin' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_graph_destroy' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_graph_end' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_graph_launch' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_host_alloc' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_host_free' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_host_register' version='MGPU_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_host_unregister' version='MGPU_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_init' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_join' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_join_nccl' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_last_error' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_list_gpus' version='MGPU_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_memset' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_ntt_extend' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_ntt_extend_host' version='MGPU_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_ntt_extend_split' version='MGPU_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_ntt_forward' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_ntt_forward_host' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_ntt_forward_split' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_ntt_inverse' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_ntt_inverse_host' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_ntt_inverse_split' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_ntt_multiply' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_ntt_plan_create' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_ntt_plan_destroy' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_ntt_plan_get_info' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_ntt_workspace_size' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_p2p_copy' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_poly_combine' version='MGPU_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_poly_divide' version='MGPU_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_poly_evaluate' version='MGPU_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_poly_field_create' version='MGPU_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_poly_field_destroy' version='MGPU_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_poly_invert' version='MGPU_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_poly_scale' version='MGPU_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_poly_scan' version='MGPU_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_random_create' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_random_destroy' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_range_pop' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_range_push' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_rns_add' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_rns_add_scalar' version='MGPU_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_rns_automorphism' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_rns_convert' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_rns_converter_create' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_rns_converter_destroy' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_rns_inner_product' version='MGPU_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_rns_key_create' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_rns_key_destroy' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_rns_key_import' version='MGPU_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_rns_mod_down' version='MGPU_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_rns_mod_raise' version='MGPU_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_rns_mod_up' version='MGPU_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_rns_multiply' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_rns_multiply_accumulate' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_rns_multiply_scalar' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_rns_negate' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_rns_rescale' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_rns_subtract' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_rns_sum_of_products' version='MGPU_0.2' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_rns_switch_key' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_scatter' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_stream_adopt' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_stream_call' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_stream_create' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_stream_destroy' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_stream_device' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_stream_get_library_handle' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_stream_native' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_stream_sync' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_stream_wait' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_sync' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_transpose' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_trim' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_upload' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_upload_async' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='mgpu_version' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='multi_gpu_barrier' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='multi_gpu_cleanup' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='multi_gpu_count' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='multi_gpu_distribute_work' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='multi_gpu_get_stream' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='multi_gpu_has_nvlink' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='multi_gpu_init' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='multi_gpu_memory_info' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='multi_gpu_ntt_forward' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='multi_gpu_ntt_inverse' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='multi_gpu_p2p_copy' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='multi_gpu_set_device' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='multi_gpu_sync_all' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='multi_gpu_sync_device' version='MGPU_0.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='mgpu.c' language='LANG_C11'>
    <type-decl name='bool' size-in-bits='8' id='c894953d'/>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='2048' id='d1617432'>
      <subrange length='256' type-id='f0981eeb' id='36e5b9fa'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='256' id='16dc656a'>
      <subrange length='32' type-id='f0981eeb' id='ae5bde82'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='384' id='36d7f119'>
      <subrange length='48' type-id='f0981eeb' id='8f6d2a81'/>
    </array-type-def>
    <type-decl name='double' size-in-bits='64' id='a0eb0f08'/>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <class-decl name='mgpu_counters' size-in-bits='768' is-struct='yes' visibility='default' id='1b205cf2'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='streams_created' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='streams_live' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='events_created' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='events_live' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='allocations_live' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='driver_allocations' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='bytes_held' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='bytes_held_peak' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='bytes_reserved' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='bytes_pinned' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='bytes_sent' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='mgpu_device_info' size-in-bits='512' is-struct='yes' visibility='default' id='3c7b3a7a'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='kind' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='pci_bus_id' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='cuda_ordinal' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='compute_major' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='compute_minor' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='multiprocessors' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='shared_bytes_per_block' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='l2_bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='memory_bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='mgpu_distribution' size-in-bits='320' is-struct='yes' visibility='default' id='c68569dd'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='device_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='coefficient_order' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='evaluation_order' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='log_blowup' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='counts' type-id='713a56f5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='staging_bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='mgpu_fhe_batch' size-in-bits='448' is-struct='yes' visibility='default' id='4c799b13'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='polynomials' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='limb_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='count' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='host' type-id='5d6479ae' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='parts' type-id='b19d7f51' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='counts' type-id='713a56f5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='stored_limb_count' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='mgpu_fhe_config' size-in-bits='256' is-struct='yes' visibility='default' id='dc92a38f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='scheme' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='special_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='digit_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='plain_modulus' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='mgpu_fhe_matrix_config' size-in-bits='256' is-struct='yes' visibility='default' id='ed41b933'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='limb_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='special_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='baby_modulus' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='diagonal_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='diagonals' type-id='a6798dcc' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='mgpu_gpu_info' size-in-bits='2944' is-struct='yes' visibility='default' id='120a5a38'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='cuda_ordinal' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='compute_major' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='compute_minor' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='multiprocessors' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='memory_bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='name' type-id='d1617432' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2304'>
        <var-decl name='uuid' type-id='36d7f119' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2688'>
        <var-decl name='pci_bus_id' type-id='16dc656a' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='mgpu_key_config' size-in-bits='256' is-struct='yes' visibility='default' id='6c400acd'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='convention' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='limb_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='special_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='digit_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='galois_element' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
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
    <class-decl name='mgpu_ntt_options' size-in-bits='832' is-struct='yes' visibility='default' id='c04ddc06'>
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
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='shifts' type-id='713a56f5' visibility='default'/>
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
    <class-decl name='mgpu_options' size-in-bits='256' is-struct='yes' visibility='default' id='44094477'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='devices' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='initial_streams' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='initial_events' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='memory_cap' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='mgpu_poly_field_config' size-in-bits='320' is-struct='yes' visibility='default' id='0aa394b9'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='field' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='modulus' type-id='713a56f5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='element_bytes' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='degree' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='nonresidue' type-id='713a56f5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='mgpu_poly_options' size-in-bits='384' is-struct='yes' visibility='default' id='1e08ae9c'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='order' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='row_stride' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='column_stride' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='root' type-id='713a56f5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='shift' type-id='713a56f5' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='mgpu_rns_options' size-in-bits='384' is-struct='yes' visibility='default' id='b41a7e91'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='flags' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='limb_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='limb_primes' type-id='a6798dcc' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='out_stride' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='a_stride' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='b_stride' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='mgpu_rns_terms' size-in-bits='320' is-struct='yes' visibility='default' id='fa31bc70'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='a' type-id='2764f2c0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='a_strides' type-id='713a56f5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='b' type-id='2764f2c0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='scalars' type-id='713a56f5' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='mgpu_rows' size-in-bits='448' is-struct='yes' visibility='default' id='dcf24e8e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='device_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='root' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='row_bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='rows' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='counts' type-id='713a56f5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='indexes' type-id='713a56f5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='indexed_rows' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='mgpu_shard' size-in-bits='576' is-struct='yes' visibility='default' id='f56f624d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='members' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='classes' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='first_class' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='class_count' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='coefficient_offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='coefficient_count' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='evaluation_offset' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='evaluation_count' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='scratch_bytes' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='mgpu_split' size-in-bits='256' is-struct='yes' visibility='default' id='828176d9'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='policy' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='device_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='granularity' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='weights' type-id='713a56f5' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='mgpu_transport' size-in-bits='320' is-struct='yes' visibility='default' id='491cec18'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='32'>
        <var-decl name='rank' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='rank_count' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='reserved' type-id='8f92235e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='state' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='send_receive' type-id='4c61464d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='release' type-id='b7f9d8e6' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='MultiGPUContext' type-id='dc267113' id='681eac58'/>
    <typedef-decl name='__int32_t' type-id='95e97e5e' id='33f57a65'/>
    <typedef-decl name='__uint32_t' type-id='f0981eec' id='62f1140c'/>
    <typedef-decl name='__uint64_t' type-id='f0981eeb' id='8910171f'/>
    <typedef-decl name='__uint8_t' type-id='002ac4a6' id='c51d6389'/>
    <typedef-decl name='int32_t' type-id='33f57a65' id='3ff5601b'/>
    <typedef-decl name='mgpu_context' type-id='56072b4a' id='b99f7617'/>
    <typedef-decl name='mgpu_counters' type-id='1b205cf2' id='0024efe1'/>
    <typedef-decl name='mgpu_device_info' type-id='3c7b3a7a' id='43c5b427'/>
    <typedef-decl name='mgpu_dist_plan' type-id='0aee5537' id='3645ad2e'/>
    <typedef-decl name='mgpu_distribution' type-id='c68569dd' id='f5890e86'/>
    <typedef-decl name='mgpu_event' type-id='4b896911' id='b10e066c'/>
    <typedef-decl name='mgpu_fhe' type-id='5b1fd610' id='0c2ce10d'/>
    <typedef-decl name='mgpu_fhe_batch' type-id='4c799b13' id='d3253bc2'/>
    <typedef-decl name='mgpu_fhe_config' type-id='dc92a38f' id='d08cac30'/>
    <typedef-decl name='mgpu_fhe_key' type-id='0943fdd4' id='7dfd54ed'/>
    <typedef-decl name='mgpu_fhe_matrix' type-id='4893fef4' id='52da8953'/>
    <typedef-decl name='mgpu_fhe_matrix_config' type-id='ed41b933' id='4e043ee2'/>
    <typedef-decl name='mgpu_gpu_info' type-id='120a5a38' id='3745193b'/>
    <typedef-decl name='mgpu_graph' type-id='f6ab59b1' id='29c454e8'/>
    <typedef-decl name='mgpu_host_function' type-id='b7f9d8e6' id='a6b53f1b'/>
    <typedef-decl name='mgpu_key_config' type-id='6c400acd' id='ade84d02'/>
    <typedef-decl name='mgpu_ntt_config' type-id='2c92dc76' id='67b8a001'/>
    <typedef-decl name='mgpu_ntt_options' type-id='c04ddc06' id='4c8fc5d7'/>
    <typedef-decl name='mgpu_ntt_plan' type-id='aac7fb8b' id='ed6e8cbc'/>
    <typedef-decl name='mgpu_ntt_plan_info' type-id='af6e1ca0' id='e11d5201'/>
    <typedef-decl name='mgpu_options' type-id='44094477' id='fe6e814a'/>
    <typedef-decl name='mgpu_poly_field' type-id='3c0e7e36' id='46e3bcf9'/>
    <typedef-decl name='mgpu_poly_field_config' type-id='0aa394b9' id='2b2dd6fc'/>
    <typedef-decl name='mgpu_poly_options' type-id='1e08ae9c' id='4c57b3b3'/>
    <typedef-decl name='mgpu_random' type-id='f6484b24' id='7ae75a5b'/>
    <typedef-decl name='mgpu_rns_converter' type-id='6989ea1b' id='84c8284e'/>
    <typedef-decl name='mgpu_rns_key' type-id='7cfbaa60' id='8c91b115'/>
    <typedef-decl name='mgpu_rns_options' type-id='b41a7e91' id='e6f4c960'/>
    <typedef-decl name='mgpu_rns_terms' type-id='fa31bc70' id='26792abd'/>
    <typedef-decl name='mgpu_rows' type-id='dcf24e8e' id='c9b9b6d9'/>
    <typedef-decl name='mgpu_shard' type-id='f56f624d' id='9c7ec2bc'/>
    <typedef-decl name='mgpu_split' type-id='828176d9' id='77ec85ac'/>
    <typedef-decl name='mgpu_status' type-id='3ff5601b' id='9fdf2f3e'/>
    <typedef-decl name='mgpu_stream' type-id='2a0d132b' id='63a22c4c'/>
    <typedef-decl name='mgpu_transport' type-id='491cec18' id='cefaf3c1'/>
    <typedef-decl name='size_t' type-id='f0981eeb' id='b59d7dce'/>
    <typedef-decl name='uint32_t' type-id='62f1140c' id='8f92235e'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <typedef-decl name='uint8_t' type-id='c51d6389' id='b96825af'/>
    <type-decl name='unsigned char' size-in-bits='8' id='002ac4a6'/>
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eec'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eeb'/>
    <pointer-type-def type-id='681eac58' size-in-bits='64' id='8bfb9d83'/>
    <pointer-type-def type-id='8bfb9d83' size-in-bits='64' id='0619310b'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <pointer-type-def type-id='f0a0f4b1' size-in-bits='64' id='4c61464d'/>
    <qualified-type-def type-id='b99f7617' const='yes' id='dc13fb27'/>
    <pointer-type-def type-id='dc13fb27' size-in-bits='64' id='80743577'/>
    <qualified-type-def type-id='3645ad2e' const='yes' id='d81163de'/>
    <pointer-type-def type-id='d81163de' size-in-bits='64' id='1760591c'/>
    <qualified-type-def type-id='f5890e86' const='yes' id='1ffcb476'/>
    <pointer-type-def type-id='1ffcb476' size-in-bits='64' id='b6cfecd4'/>
    <qualified-type-def type-id='0c2ce10d' const='yes' id='1c073bbd'/>
    <pointer-type-def type-id='1c073bbd' size-in-bits='64' id='b662ceb5'/>
    <qualified-type-def type-id='d3253bc2' const='yes' id='fb3b3cf2'/>
    <pointer-type-def type-id='fb3b3cf2' size-in-bits='64' id='5640c808'/>
    <qualified-type-def type-id='5640c808' const='yes' id='d605bddb'/>
    <pointer-type-def type-id='d605bddb' size-in-bits='64' id='dc0a0263'/>
    <qualified-type-def type-id='d08cac30' const='yes' id='a3ece4a0'/>
    <pointer-type-def type-id='a3ece4a0' size-in-bits='64' id='97ebc53e'/>
    <qualified-type-def type-id='7dfd54ed' const='yes' id='052c8bdd'/>
    <pointer-type-def type-id='052c8bdd' size-in-bits='64' id='1c2055d5'/>
    <qualified-type-def type-id='1c2055d5' const='yes' id='dcca1e4a'/>
    <pointer-type-def type-id='dcca1e4a' size-in-bits='64' id='f22dd120'/>
    <qualified-type-def type-id='52da8953' const='yes' id='2b6c40e3'/>
    <pointer-type-def type-id='2b6c40e3' size-in-bits='64' id='2469fc6b'/>
    <qualified-type-def type-id='4e043ee2' const='yes' id='2e39fcf2'/>
    <pointer-type-def type-id='2e39fcf2' size-in-bits='64' id='9d490808'/>
    <qualified-type-def type-id='ade84d02' const='yes' id='07a11cd2'/>
    <pointer-type-def type-id='07a11cd2' size-in-bits='64' id='faa09a68'/>
    <qualified-type-def type-id='67b8a001' const='yes' id='acdc54f1'/>
    <pointer-type-def type-id='acdc54f1' size-in-bits='64' id='f9d994c1'/>
    <qualified-type-def type-id='4c8fc5d7' const='yes' id='7f8b2c47'/>
    <pointer-type-def type-id='7f8b2c47' size-in-bits='64' id='3516ef97'/>
    <qualified-type-def type-id='ed6e8cbc' const='yes' id='4ff90ecc'/>
    <pointer-type-def type-id='4ff90ecc' size-in-bits='64' id='cb127412'/>
    <qualified-type-def type-id='fe6e814a' const='yes' id='59c0cbda'/>
    <pointer-type-def type-id='59c0cbda' size-in-bits='64' id='3a810ad0'/>
    <qualified-type-def type-id='46e3bcf9' const='yes' id='f98fbb69'/>
    <pointer-type-def type-id='f98fbb69' size-in-bits='64' id='2043ca79'/>
    <qualified-type-def type-id='2b2dd6fc' const='yes' id='881703ac'/>
    <pointer-type-def type-id='881703ac' size-in-bits='64' id='c23a8bf2'/>
    <qualified-type-def type-id='4c57b3b3' const='yes' id='ab8cfd03'/>
    <pointer-type-def type-id='ab8cfd03' size-in-bits='64' id='37f2878b'/>
    <qualified-type-def type-id='84c8284e' const='yes' id='e835b45e'/>
    <pointer-type-def type-id='e835b45e' size-in-bits='64' id='008b129c'/>
    <qualified-type-def type-id='8c91b115' const='yes' id='77ede2c5'/>
    <pointer-type-def type-id='77ede2c5' size-in-bits='64' id='ba7c3e3d'/>
    <qualified-type-def type-id='e6f4c960' const='yes' id='0ad28f90'/>
    <pointer-type-def type-id='0ad28f90' size-in-bits='64' id='c37841ce'/>
    <qualified-type-def type-id='26792abd' const='yes' id='d2bbef6d'/>
    <pointer-type-def type-id='d2bbef6d' size-in-bits='64' id='04d9acc5'/>
    <qualified-type-def type-id='c9b9b6d9' const='yes' id='a56b9489'/>
    <pointer-type-def type-id='a56b9489' size-in-bits='64' id='0b5afc99'/>
    <qualified-type-def type-id='77ec85ac' const='yes' id='bb6aebfc'/>
    <pointer-type-def type-id='bb6aebfc' size-in-bits='64' id='df5141e2'/>
    <qualified-type-def type-id='63a22c4c' const='yes' id='1518bbbc'/>
    <pointer-type-def type-id='1518bbbc' size-in-bits='64' id='cbef4d22'/>
    <qualified-type-def type-id='cefaf3c1' const='yes' id='f7cd49f1'/>
    <pointer-type-def type-id='f7cd49f1' size-in-bits='64' id='f32b43c1'/>
    <qualified-type-def type-id='8f92235e' const='yes' id='b9930aae'/>
    <pointer-type-def type-id='b9930aae' size-in-bits='64' id='a6798dcc'/>
    <qualified-type-def type-id='9c313c2d' const='yes' id='c3b7ba7d'/>
    <pointer-type-def type-id='c3b7ba7d' size-in-bits='64' id='713a56f5'/>
    <qualified-type-def type-id='713a56f5' const='yes' id='5799fa6a'/>
    <pointer-type-def type-id='5799fa6a' size-in-bits='64' id='2764f2c0'/>
    <qualified-type-def type-id='b96825af' const='yes' id='2b61797f'/>
    <pointer-type-def type-id='2b61797f' size-in-bits='64' id='9f7200cf'/>
    <pointer-type-def type-id='a0eb0f08' size-in-bits='64' id='7408d286'/>
    <pointer-type-def type-id='3ff5601b' size-in-bits='64' id='4aafb922'/>
    <pointer-type-def type-id='b99f7617' size-in-bits='64' id='09760b08'/>
    <pointer-type-def type-id='09760b08' size-in-bits='64' id='06d38686'/>
    <pointer-type-def type-id='0024efe1' size-in-bits='64' id='8a975670'/>
    <pointer-type-def type-id='43c5b427' size-in-bits='64' id='6e4d8958'/>
    <pointer-type-def type-id='3645ad2e' size-in-bits='64' id='e590397f'/>
    <pointer-type-def type-id='e590397f' size-in-bits='64' id='b70a40cf'/>
    <pointer-type-def type-id='b10e066c' size-in-bits='64' id='50262b29'/>
    <pointer-type-def type-id='50262b29' size-in-bits='64' id='2f15b5b9'/>
    <pointer-type-def type-id='0c2ce10d' size-in-bits='64' id='d8c4ac36'/>
    <pointer-type-def type-id='d8c4ac36' size-in-bits='64' id='599af014'/>
    <pointer-type-def type-id='7dfd54ed' size-in-bits='64' id='e525edb2'/>
    <pointer-type-def type-id='e525edb2' size-in-bits='64' id='52b50648'/>
    <pointer-type-def type-id='52da8953' size-in-bits='64' id='c7663232'/>
    <pointer-type-def type-id='c7663232' size-in-bits='64' id='fde0dbc8'/>
    <pointer-type-def type-id='3745193b' size-in-bits='64' id='a5c317fe'/>
    <pointer-type-def type-id='29c454e8' size-in-bits='64' id='1fbb4cc9'/>
    <pointer-type-def type-id='1fbb4cc9' size-in-bits='64' id='d6da0959'/>
    <pointer-type-def type-id='ed6e8cbc' size-in-bits='64' id='a0a3647b'/>
    <pointer-type-def type-id='a0a3647b' size-in-bits='64' id='3236eb83'/>
    <pointer-type-def type-id='e11d5201' size-in-bits='64' id='d9c4a956'/>
    <pointer-type-def type-id='46e3bcf9' size-in-bits='64' id='6303ca9c'/>
    <pointer-type-def type-id='6303ca9c' size-in-bits='64' id='94f81c82'/>
    <pointer-type-def type-id='7ae75a5b' size-in-bits='64' id='e798b7a2'/>
    <pointer-type-def type-id='e798b7a2' size-in-bits='64' id='1d68eb18'/>
    <pointer-type-def type-id='84c8284e' size-in-bits='64' id='a0456b7b'/>
    <pointer-type-def type-id='a0456b7b' size-in-bits='64' id='9e47f083'/>
    <pointer-type-def type-id='8c91b115' size-in-bits='64' id='b96a4d16'/>
    <pointer-type-def type-id='b96a4d16' size-in-bits='64' id='1e579574'/>
    <pointer-type-def type-id='9c7ec2bc' size-in-bits='64' id='8012f5ad'/>
    <pointer-type-def type-id='63a22c4c' size-in-bits='64' id='0c27caab'/>
    <qualified-type-def type-id='0c27caab' const='yes' id='4a9c47e0'/>
    <pointer-type-def type-id='4a9c47e0' size-in-bits='64' id='3e0502fe'/>
    <pointer-type-def type-id='0c27caab' size-in-bits='64' id='a3a3c913'/>
    <pointer-type-def type-id='b59d7dce' size-in-bits='64' id='78c01427'/>
    <pointer-type-def type-id='8f92235e' size-in-bits='64' id='90421557'/>
    <pointer-type-def type-id='9c313c2d' size-in-bits='64' id='5d6479ae'/>
    <qualified-type-def type-id='5d6479ae' const='yes' id='ba899a21'/>
    <pointer-type-def type-id='ba899a21' size-in-bits='64' id='b19d7f51'/>
    <pointer-type-def type-id='5d6479ae' size-in-bits='64' id='892b4acc'/>
    <pointer-type-def type-id='c5c76c9c' size-in-bits='64' id='b7f9d8e6'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <qualified-type-def type-id='eaa32e2f' const='yes' id='83be723c'/>
    <pointer-type-def type-id='83be723c' size-in-bits='64' id='7acd98a2'/>
    <pointer-type-def type-id='eaa32e2f' size-in-bits='64' id='63e171df'/>
    <class-decl name='MultiGPUContext' is-struct='yes' visibility='default' is-declaration-only='yes' id='dc267113'/>
    <class-decl name='mgpu_context' is-struct='yes' visibility='default' is-declaration-only='yes' id='56072b4a'/>
    <class-decl name='mgpu_dist_plan' is-struct='yes' visibility='default' is-declaration-only='yes' id='0aee5537'/>
    <class-decl name='mgpu_event' is-struct='yes' visibility='default' is-declaration-only='yes' id='4b896911'/>
    <class-decl name='mgpu_fhe' is-struct='yes' visibility='default' is-declaration-only='yes' id='5b1fd610'/>
    <class-decl name='mgpu_fhe_key' is-struct='yes' visibility='default' is-declaration-only='yes' id='0943fdd4'/>
    <class-decl name='mgpu_fhe_matrix' is-struct='yes' visibility='default' is-declaration-only='yes' id='4893fef4'/>
    <class-decl name='mgpu_graph' is-struct='yes' visibility='default' is-declaration-only='yes' id='f6ab59b1'/>
    <class-decl name='mgpu_ntt_plan' is-struct='yes' visibility='default' is-declaration-only='yes' id='aac7fb8b'/>
    <class-decl name='mgpu_poly_field' is-struct='yes' visibility='default' is-declaration-only='yes' id='3c0e7e36'/>
    <class-decl name='mgpu_random' is-struct='yes' visibility='default' is-declaration-only='yes' id='f6484b24'/>
    <class-decl name='mgpu_rns_converter' is-struct='yes' visibility='default' is-declaration-only='yes' id='6989ea1b'/>
    <class-decl name='mgpu_rns_key' is-struct='yes' visibility='default' is-declaration-only='yes' id='7cfbaa60'/>
    <class-decl name='mgpu_stream' is-struct='yes' visibility='default' is-declaration-only='yes' id='2a0d132b'/>
    <type-decl name='void' id='48b5725f'/>
    <function-decl name='mgpu_last_error' mangled-name='mgpu_last_error' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_last_error@@MGPU_0.1'>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='mgpu_join_nccl' mangled-name='mgpu_join_nccl' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_join_nccl@@MGPU_0.1'>
      <parameter type-id='09760b08'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_join' mangled-name='mgpu_join' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_join@@MGPU_0.1'>
      <parameter type-id='09760b08'/>
      <parameter type-id='f32b43c1'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_distribute_work' mangled-name='mgpu_distribute_work' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_distribute_work@@MGPU_0.1'>
      <parameter type-id='80743577'/>
      <parameter type-id='5d6479ae'/>
      <parameter type-id='5d6479ae'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='df5141e2'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_barrier' mangled-name='mgpu_barrier' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_barrier@@MGPU_0.1'>
      <parameter type-id='09760b08'/>
      <parameter type-id='3e0502fe'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_scatter' mangled-name='mgpu_scatter' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_scatter@@MGPU_0.1'>
      <parameter type-id='09760b08'/>
      <parameter type-id='3e0502fe'/>
      <parameter type-id='7acd98a2'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='0b5afc99'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_gather' mangled-name='mgpu_gather' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_gather@@MGPU_0.1'>
      <parameter type-id='09760b08'/>
      <parameter type-id='3e0502fe'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='7acd98a2'/>
      <parameter type-id='0b5afc99'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_broadcast' mangled-name='mgpu_broadcast' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_broadcast@@MGPU_0.1'>
      <parameter type-id='09760b08'/>
      <parameter type-id='3e0502fe'/>
      <parameter type-id='7acd98a2'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='0b5afc99'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_all_gather' mangled-name='mgpu_all_gather' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_all_gather@@MGPU_0.1'>
      <parameter type-id='09760b08'/>
      <parameter type-id='3e0502fe'/>
      <parameter type-id='7acd98a2'/>
      <parameter type-id='7acd98a2'/>
      <parameter type-id='0b5afc99'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_all_to_all' mangled-name='mgpu_all_to_all' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_all_to_all@@MGPU_0.1'>
      <parameter type-id='09760b08'/>
      <parameter type-id='3e0502fe'/>
      <parameter type-id='7acd98a2'/>
      <parameter type-id='7acd98a2'/>
      <parameter type-id='0b5afc99'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_list_gpus' mangled-name='mgpu_list_gpus' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_list_gpus@@MGPU_0.2'>
      <parameter type-id='90421557'/>
      <parameter type-id='a5c317fe'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='8f92235e'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_init' mangled-name='mgpu_init' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_init@@MGPU_0.1'>
      <parameter type-id='3a810ad0'/>
      <parameter type-id='06d38686'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_cleanup' mangled-name='mgpu_cleanup' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_cleanup@@MGPU_0.1'>
      <parameter type-id='09760b08'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='mgpu_device_count' mangled-name='mgpu_device_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_device_count@@MGPU_0.1'>
      <parameter type-id='80743577'/>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='mgpu_sync' mangled-name='mgpu_sync' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_sync@@MGPU_0.1'>
      <parameter type-id='09760b08'/>
      <parameter type-id='8f92235e'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_device_get_info' mangled-name='mgpu_device_get_info' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_device_get_info@@MGPU_0.1'>
      <parameter type-id='80743577'/>
      <parameter type-id='6e4d8958'/>
      <parameter type-id='8f92235e'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_device_get_attribute' mangled-name='mgpu_device_get_attribute' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_device_get_attribute@@MGPU_0.1'>
      <parameter type-id='80743577'/>
      <parameter type-id='4aafb922'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_device_get_link' mangled-name='mgpu_device_get_link' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_device_get_link@@MGPU_0.1'>
      <parameter type-id='80743577'/>
      <parameter type-id='90421557'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_get_counters' mangled-name='mgpu_get_counters' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_get_counters@@MGPU_0.1'>
      <parameter type-id='80743577'/>
      <parameter type-id='8a975670'/>
      <parameter type-id='8f92235e'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_range_push' mangled-name='mgpu_range_push' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_range_push@@MGPU_0.1'>
      <parameter type-id='80f4b756'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='mgpu_range_pop' mangled-name='mgpu_range_pop' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_range_pop@@MGPU_0.1'>
      <return type-id='48b5725f'/>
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
    <function-decl name='mgpu_ntt_forward_split' mangled-name='mgpu_ntt_forward_split' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_ntt_forward_split@@MGPU_0.1'>
      <parameter type-id='cb127412'/>
      <parameter type-id='3e0502fe'/>
      <parameter type-id='7acd98a2'/>
      <parameter type-id='7acd98a2'/>
      <parameter type-id='713a56f5'/>
      <parameter type-id='3516ef97'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_ntt_inverse_split' mangled-name='mgpu_ntt_inverse_split' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_ntt_inverse_split@@MGPU_0.1'>
      <parameter type-id='cb127412'/>
      <parameter type-id='3e0502fe'/>
      <parameter type-id='7acd98a2'/>
      <parameter type-id='7acd98a2'/>
      <parameter type-id='713a56f5'/>
      <parameter type-id='3516ef97'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_ntt_extend_split' mangled-name='mgpu_ntt_extend_split' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_ntt_extend_split@@MGPU_0.2'>
      <parameter type-id='cb127412'/>
      <parameter type-id='cb127412'/>
      <parameter type-id='3e0502fe'/>
      <parameter type-id='7acd98a2'/>
      <parameter type-id='7acd98a2'/>
      <parameter type-id='713a56f5'/>
      <parameter type-id='3516ef97'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_ntt_forward_host' mangled-name='mgpu_ntt_forward_host' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_ntt_forward_host@@MGPU_0.1'>
      <parameter type-id='cb127412'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='3516ef97'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_ntt_inverse_host' mangled-name='mgpu_ntt_inverse_host' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_ntt_inverse_host@@MGPU_0.1'>
      <parameter type-id='cb127412'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='3516ef97'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_ntt_extend_host' mangled-name='mgpu_ntt_extend_host' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_ntt_extend_host@@MGPU_0.2'>
      <parameter type-id='cb127412'/>
      <parameter type-id='cb127412'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='3516ef97'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_dist_plan_create' mangled-name='mgpu_dist_plan_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_dist_plan_create@@MGPU_0.1'>
      <parameter type-id='09760b08'/>
      <parameter type-id='f9d994c1'/>
      <parameter type-id='b6cfecd4'/>
      <parameter type-id='b70a40cf'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_dist_plan_destroy' mangled-name='mgpu_dist_plan_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_dist_plan_destroy@@MGPU_0.1'>
      <parameter type-id='e590397f'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='mgpu_dist_plan_get_shard' mangled-name='mgpu_dist_plan_get_shard' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_dist_plan_get_shard@@MGPU_0.1'>
      <parameter type-id='1760591c'/>
      <parameter type-id='8012f5ad'/>
      <parameter type-id='8f92235e'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_dist_forward' mangled-name='mgpu_dist_forward' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_dist_forward@@MGPU_0.1'>
      <parameter type-id='1760591c'/>
      <parameter type-id='3e0502fe'/>
      <parameter type-id='7acd98a2'/>
      <parameter type-id='7acd98a2'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_dist_inverse' mangled-name='mgpu_dist_inverse' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_dist_inverse@@MGPU_0.1'>
      <parameter type-id='1760591c'/>
      <parameter type-id='3e0502fe'/>
      <parameter type-id='7acd98a2'/>
      <parameter type-id='7acd98a2'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_dist_forward_batch' mangled-name='mgpu_dist_forward_batch' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_dist_forward_batch@@MGPU_0.2'>
      <parameter type-id='1760591c'/>
      <parameter type-id='3e0502fe'/>
      <parameter type-id='7acd98a2'/>
      <parameter type-id='7acd98a2'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_dist_inverse_batch' mangled-name='mgpu_dist_inverse_batch' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_dist_inverse_batch@@MGPU_0.2'>
      <parameter type-id='1760591c'/>
      <parameter type-id='3e0502fe'/>
      <parameter type-id='7acd98a2'/>
      <parameter type-id='7acd98a2'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_rns_add' mangled-name='mgpu_rns_add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_rns_add@@MGPU_0.1'>
      <parameter type-id='cb127412'/>
      <parameter type-id='0c27caab'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='c37841ce'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_rns_subtract' mangled-name='mgpu_rns_subtract' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_rns_subtract@@MGPU_0.1'>
      <parameter type-id='cb127412'/>
      <parameter type-id='0c27caab'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='c37841ce'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_rns_negate' mangled-name='mgpu_rns_negate' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_rns_negate@@MGPU_0.1'>
      <parameter type-id='cb127412'/>
      <parameter type-id='0c27caab'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='c37841ce'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_rns_multiply' mangled-name='mgpu_rns_multiply' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_rns_multiply@@MGPU_0.1'>
      <parameter type-id='cb127412'/>
      <parameter type-id='0c27caab'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='c37841ce'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_rns_multiply_accumulate' mangled-name='mgpu_rns_multiply_accumulate' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_rns_multiply_accumulate@@MGPU_0.1'>
      <parameter type-id='cb127412'/>
      <parameter type-id='0c27caab'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='c37841ce'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_rns_multiply_scalar' mangled-name='mgpu_rns_multiply_scalar' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_rns_multiply_scalar@@MGPU_0.1'>
      <parameter type-id='cb127412'/>
      <parameter type-id='0c27caab'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='713a56f5'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='c37841ce'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_rns_add_scalar' mangled-name='mgpu_rns_add_scalar' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_rns_add_scalar@@MGPU_0.2'>
      <parameter type-id='cb127412'/>
      <parameter type-id='0c27caab'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='713a56f5'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='c37841ce'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_rns_sum_of_products' mangled-name='mgpu_rns_sum_of_products' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_rns_sum_of_products@@MGPU_0.2'>
      <parameter type-id='cb127412'/>
      <parameter type-id='0c27caab'/>
      <parameter type-id='5d6479ae'/>
      <parameter type-id='04d9acc5'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='c37841ce'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_rns_automorphism' mangled-name='mgpu_rns_automorphism' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_rns_automorphism@@MGPU_0.1'>
      <parameter type-id='cb127412'/>
      <parameter type-id='0c27caab'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='c37841ce'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_rns_rescale' mangled-name='mgpu_rns_rescale' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_rns_rescale@@MGPU_0.1'>
      <parameter type-id='cb127412'/>
      <parameter type-id='0c27caab'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='c37841ce'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_rns_mod_raise' mangled-name='mgpu_rns_mod_raise' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_rns_mod_raise@@MGPU_0.2'>
      <parameter type-id='cb127412'/>
      <parameter type-id='0c27caab'/>
      <parameter type-id='5d6479ae'/>
      <parameter type-id='713a56f5'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='c37841ce'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_rns_converter_create' mangled-name='mgpu_rns_converter_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_rns_converter_create@@MGPU_0.1'>
      <parameter type-id='09760b08'/>
      <parameter type-id='713a56f5'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='713a56f5'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='9e47f083'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_rns_converter_destroy' mangled-name='mgpu_rns_converter_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_rns_converter_destroy@@MGPU_0.1'>
      <parameter type-id='a0456b7b'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='mgpu_rns_convert' mangled-name='mgpu_rns_convert' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_rns_convert@@MGPU_0.1'>
      <parameter type-id='008b129c'/>
      <parameter type-id='0c27caab'/>
      <parameter type-id='5d6479ae'/>
      <parameter type-id='713a56f5'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='c37841ce'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_rns_key_import' mangled-name='mgpu_rns_key_import' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_rns_key_import@@MGPU_0.2'>
      <parameter type-id='cb127412'/>
      <parameter type-id='713a56f5'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='faa09a68'/>
      <parameter type-id='1e579574'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_rns_key_create' mangled-name='mgpu_rns_key_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_rns_key_create@@MGPU_0.1'>
      <parameter type-id='cb127412'/>
      <parameter type-id='713a56f5'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='1e579574'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_rns_key_destroy' mangled-name='mgpu_rns_key_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_rns_key_destroy@@MGPU_0.1'>
      <parameter type-id='b96a4d16'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='mgpu_rns_switch_key' mangled-name='mgpu_rns_switch_key' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_rns_switch_key@@MGPU_0.1'>
      <parameter type-id='ba7c3e3d'/>
      <parameter type-id='0c27caab'/>
      <parameter type-id='5d6479ae'/>
      <parameter type-id='713a56f5'/>
      <parameter type-id='713a56f5'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='c37841ce'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_rns_mod_up' mangled-name='mgpu_rns_mod_up' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_rns_mod_up@@MGPU_0.2'>
      <parameter type-id='ba7c3e3d'/>
      <parameter type-id='0c27caab'/>
      <parameter type-id='5d6479ae'/>
      <parameter type-id='713a56f5'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='c37841ce'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_rns_inner_product' mangled-name='mgpu_rns_inner_product' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_rns_inner_product@@MGPU_0.2'>
      <parameter type-id='ba7c3e3d'/>
      <parameter type-id='0c27caab'/>
      <parameter type-id='5d6479ae'/>
      <parameter type-id='713a56f5'/>
      <parameter type-id='713a56f5'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='c37841ce'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_rns_mod_down' mangled-name='mgpu_rns_mod_down' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_rns_mod_down@@MGPU_0.2'>
      <parameter type-id='ba7c3e3d'/>
      <parameter type-id='0c27caab'/>
      <parameter type-id='5d6479ae'/>
      <parameter type-id='713a56f5'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='c37841ce'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_fhe_create' mangled-name='mgpu_fhe_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_fhe_create@@MGPU_0.1'>
      <parameter type-id='cb127412'/>
      <parameter type-id='97ebc53e'/>
      <parameter type-id='599af014'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_fhe_destroy' mangled-name='mgpu_fhe_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_fhe_destroy@@MGPU_0.1'>
      <parameter type-id='d8c4ac36'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='mgpu_random_create' mangled-name='mgpu_random_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_random_create@@MGPU_0.1'>
      <parameter type-id='09760b08'/>
      <parameter type-id='9f7200cf'/>
      <parameter type-id='1d68eb18'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_random_destroy' mangled-name='mgpu_random_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_random_destroy@@MGPU_0.1'>
      <parameter type-id='e798b7a2'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='mgpu_fhe_key_size' mangled-name='mgpu_fhe_key_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_fhe_key_size@@MGPU_0.1'>
      <parameter type-id='b662ceb5'/>
      <parameter type-id='5d6479ae'/>
      <parameter type-id='8f92235e'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_fhe_generate_key' mangled-name='mgpu_fhe_generate_key' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_fhe_generate_key@@MGPU_0.1'>
      <parameter type-id='b662ceb5'/>
      <parameter type-id='1c2055d5'/>
      <parameter type-id='e798b7a2'/>
      <parameter type-id='0c27caab'/>
      <parameter type-id='5d6479ae'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_fhe_key_create' mangled-name='mgpu_fhe_key_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_fhe_key_create@@MGPU_0.1'>
      <parameter type-id='b662ceb5'/>
      <parameter type-id='713a56f5'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='52b50648'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_fhe_key_import' mangled-name='mgpu_fhe_key_import' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_fhe_key_import@@MGPU_0.2'>
      <parameter type-id='b662ceb5'/>
      <parameter type-id='713a56f5'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='faa09a68'/>
      <parameter type-id='52b50648'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_fhe_generate_switching_key' mangled-name='mgpu_fhe_generate_switching_key' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_fhe_generate_switching_key@@MGPU_0.2'>
      <parameter type-id='b662ceb5'/>
      <parameter type-id='1c2055d5'/>
      <parameter type-id='1c2055d5'/>
      <parameter type-id='e798b7a2'/>
      <parameter type-id='0c27caab'/>
      <parameter type-id='5d6479ae'/>
      <parameter type-id='5d6479ae'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='faa09a68'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_fhe_key_destroy' mangled-name='mgpu_fhe_key_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_fhe_key_destroy@@MGPU_0.1'>
      <parameter type-id='e525edb2'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='mgpu_fhe_matrix_create' mangled-name='mgpu_fhe_matrix_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_fhe_matrix_create@@MGPU_0.2'>
      <parameter type-id='b662ceb5'/>
      <parameter type-id='713a56f5'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9d490808'/>
      <parameter type-id='fde0dbc8'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_fhe_matrix_destroy' mangled-name='mgpu_fhe_matrix_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_fhe_matrix_destroy@@MGPU_0.2'>
      <parameter type-id='c7663232'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='mgpu_fhe_encrypt' mangled-name='mgpu_fhe_encrypt' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_fhe_encrypt@@MGPU_0.1'>
      <parameter type-id='b662ceb5'/>
      <parameter type-id='1c2055d5'/>
      <parameter type-id='e798b7a2'/>
      <parameter type-id='3e0502fe'/>
      <parameter type-id='5640c808'/>
      <parameter type-id='5640c808'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_fhe_decrypt' mangled-name='mgpu_fhe_decrypt' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_fhe_decrypt@@MGPU_0.1'>
      <parameter type-id='b662ceb5'/>
      <parameter type-id='1c2055d5'/>
      <parameter type-id='3e0502fe'/>
      <parameter type-id='5640c808'/>
      <parameter type-id='5640c808'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_fhe_multiply' mangled-name='mgpu_fhe_multiply' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_fhe_multiply@@MGPU_0.1'>
      <parameter type-id='b662ceb5'/>
      <parameter type-id='1c2055d5'/>
      <parameter type-id='3e0502fe'/>
      <parameter type-id='5640c808'/>
      <parameter type-id='5640c808'/>
      <parameter type-id='5640c808'/>
      <parameter type-id='8f92235e'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_fhe_multiply_add' mangled-name='mgpu_fhe_multiply_add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_fhe_multiply_add@@MGPU_0.2'>
      <parameter type-id='b662ceb5'/>
      <parameter type-id='1c2055d5'/>
      <parameter type-id='3e0502fe'/>
      <parameter type-id='5640c808'/>
      <parameter type-id='5640c808'/>
      <parameter type-id='5640c808'/>
      <parameter type-id='5640c808'/>
      <parameter type-id='8f92235e'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_fhe_relinearize' mangled-name='mgpu_fhe_relinearize' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_fhe_relinearize@@MGPU_0.1'>
      <parameter type-id='b662ceb5'/>
      <parameter type-id='1c2055d5'/>
      <parameter type-id='3e0502fe'/>
      <parameter type-id='5640c808'/>
      <parameter type-id='5640c808'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_fhe_rotate' mangled-name='mgpu_fhe_rotate' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_fhe_rotate@@MGPU_0.1'>
      <parameter type-id='b662ceb5'/>
      <parameter type-id='1c2055d5'/>
      <parameter type-id='3e0502fe'/>
      <parameter type-id='5640c808'/>
      <parameter type-id='5640c808'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_fhe_rotate_many' mangled-name='mgpu_fhe_rotate_many' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_fhe_rotate_many@@MGPU_0.2'>
      <parameter type-id='b662ceb5'/>
      <parameter type-id='f22dd120'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='3e0502fe'/>
      <parameter type-id='dc0a0263'/>
      <parameter type-id='5640c808'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_fhe_switch_secret' mangled-name='mgpu_fhe_switch_secret' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_fhe_switch_secret@@MGPU_0.2'>
      <parameter type-id='b662ceb5'/>
      <parameter type-id='1c2055d5'/>
      <parameter type-id='3e0502fe'/>
      <parameter type-id='5640c808'/>
      <parameter type-id='5640c808'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_fhe_linear_transform' mangled-name='mgpu_fhe_linear_transform' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_fhe_linear_transform@@MGPU_0.2'>
      <parameter type-id='b662ceb5'/>
      <parameter type-id='2469fc6b'/>
      <parameter type-id='f22dd120'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='3e0502fe'/>
      <parameter type-id='5640c808'/>
      <parameter type-id='5640c808'/>
      <parameter type-id='8f92235e'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_graph_begin' mangled-name='mgpu_graph_begin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_graph_begin@@MGPU_0.1'>
      <parameter type-id='09760b08'/>
      <parameter type-id='3e0502fe'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='d6da0959'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_graph_end' mangled-name='mgpu_graph_end' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_graph_end@@MGPU_0.1'>
      <parameter type-id='1fbb4cc9'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_graph_launch' mangled-name='mgpu_graph_launch' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_graph_launch@@MGPU_0.1'>
      <parameter type-id='1fbb4cc9'/>
      <parameter type-id='3e0502fe'/>
      <parameter type-id='8f92235e'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_graph_destroy' mangled-name='mgpu_graph_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_graph_destroy@@MGPU_0.1'>
      <parameter type-id='1fbb4cc9'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='mgpu_alloc' mangled-name='mgpu_alloc' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_alloc@@MGPU_0.1'>
      <parameter type-id='0c27caab'/>
      <parameter type-id='63e171df'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_alloc_upload' mangled-name='mgpu_alloc_upload' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_alloc_upload@@MGPU_0.1'>
      <parameter type-id='0c27caab'/>
      <parameter type-id='63e171df'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_free' mangled-name='mgpu_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_free@@MGPU_0.1'>
      <parameter type-id='0c27caab'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_free_all' mangled-name='mgpu_free_all' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_free_all@@MGPU_0.1'>
      <parameter type-id='09760b08'/>
      <parameter type-id='8f92235e'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_trim' mangled-name='mgpu_trim' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_trim@@MGPU_0.1'>
      <parameter type-id='09760b08'/>
      <parameter type-id='8f92235e'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_device_get_memory' mangled-name='mgpu_device_get_memory' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_device_get_memory@@MGPU_0.1'>
      <parameter type-id='80743577'/>
      <parameter type-id='5d6479ae'/>
      <parameter type-id='5d6479ae'/>
      <parameter type-id='8f92235e'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_host_alloc' mangled-name='mgpu_host_alloc' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_host_alloc@@MGPU_0.1'>
      <parameter type-id='09760b08'/>
      <parameter type-id='63e171df'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_host_free' mangled-name='mgpu_host_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_host_free@@MGPU_0.1'>
      <parameter type-id='09760b08'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_host_register' mangled-name='mgpu_host_register' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_host_register@@MGPU_0.2'>
      <parameter type-id='09760b08'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_host_unregister' mangled-name='mgpu_host_unregister' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_host_unregister@@MGPU_0.2'>
      <parameter type-id='09760b08'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_upload' mangled-name='mgpu_upload' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_upload@@MGPU_0.1'>
      <parameter type-id='0c27caab'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_download' mangled-name='mgpu_download' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_download@@MGPU_0.1'>
      <parameter type-id='0c27caab'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_upload_async' mangled-name='mgpu_upload_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_upload_async@@MGPU_0.1'>
      <parameter type-id='0c27caab'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_download_async' mangled-name='mgpu_download_async' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_download_async@@MGPU_0.1'>
      <parameter type-id='0c27caab'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_memset' mangled-name='mgpu_memset' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_memset@@MGPU_0.1'>
      <parameter type-id='0c27caab'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b96825af'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_p2p_copy' mangled-name='mgpu_p2p_copy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_p2p_copy@@MGPU_0.1'>
      <parameter type-id='09760b08'/>
      <parameter type-id='0c27caab'/>
      <parameter type-id='0c27caab'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_poly_field_create' mangled-name='mgpu_poly_field_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_poly_field_create@@MGPU_0.2'>
      <parameter type-id='09760b08'/>
      <parameter type-id='c23a8bf2'/>
      <parameter type-id='94f81c82'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_poly_field_destroy' mangled-name='mgpu_poly_field_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_poly_field_destroy@@MGPU_0.2'>
      <parameter type-id='6303ca9c'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='mgpu_poly_combine' mangled-name='mgpu_poly_combine' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_poly_combine@@MGPU_0.2'>
      <parameter type-id='2043ca79'/>
      <parameter type-id='0c27caab'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='37f2878b'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_poly_invert' mangled-name='mgpu_poly_invert' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_poly_invert@@MGPU_0.2'>
      <parameter type-id='2043ca79'/>
      <parameter type-id='0c27caab'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='37f2878b'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_poly_scan' mangled-name='mgpu_poly_scan' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_poly_scan@@MGPU_0.2'>
      <parameter type-id='2043ca79'/>
      <parameter type-id='0c27caab'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='37f2878b'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_poly_scale' mangled-name='mgpu_poly_scale' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_poly_scale@@MGPU_0.2'>
      <parameter type-id='2043ca79'/>
      <parameter type-id='0c27caab'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='713a56f5'/>
      <parameter type-id='713a56f5'/>
      <parameter type-id='37f2878b'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_poly_divide' mangled-name='mgpu_poly_divide' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_poly_divide@@MGPU_0.2'>
      <parameter type-id='2043ca79'/>
      <parameter type-id='0c27caab'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='713a56f5'/>
      <parameter type-id='37f2878b'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_poly_evaluate' mangled-name='mgpu_poly_evaluate' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_poly_evaluate@@MGPU_0.2'>
      <parameter type-id='2043ca79'/>
      <parameter type-id='0c27caab'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='713a56f5'/>
      <parameter type-id='37f2878b'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_context_stream' mangled-name='mgpu_context_stream' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_context_stream@@MGPU_0.1'>
      <parameter type-id='09760b08'/>
      <parameter type-id='8f92235e'/>
      <return type-id='0c27caab'/>
    </function-decl>
    <function-decl name='mgpu_stream_create' mangled-name='mgpu_stream_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_stream_create@@MGPU_0.1'>
      <parameter type-id='09760b08'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='a3a3c913'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_stream_adopt' mangled-name='mgpu_stream_adopt' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_stream_adopt@@MGPU_0.1'>
      <parameter type-id='09760b08'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='a3a3c913'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_stream_destroy' mangled-name='mgpu_stream_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_stream_destroy@@MGPU_0.1'>
      <parameter type-id='0c27caab'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='mgpu_stream_native' mangled-name='mgpu_stream_native' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_stream_native@@MGPU_0.1'>
      <parameter type-id='cbef4d22'/>
      <return type-id='eaa32e2f'/>
    </function-decl>
    <function-decl name='mgpu_stream_device' mangled-name='mgpu_stream_device' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_stream_device@@MGPU_0.1'>
      <parameter type-id='cbef4d22'/>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='mgpu_stream_sync' mangled-name='mgpu_stream_sync' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_stream_sync@@MGPU_0.1'>
      <parameter type-id='0c27caab'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_stream_call' mangled-name='mgpu_stream_call' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_stream_call@@MGPU_0.1'>
      <parameter type-id='0c27caab'/>
      <parameter type-id='a6b53f1b'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_stream_get_library_handle' mangled-name='mgpu_stream_get_library_handle' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_stream_get_library_handle@@MGPU_0.1'>
      <parameter type-id='0c27caab'/>
      <parameter type-id='63e171df'/>
      <parameter type-id='8f92235e'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_event_create' mangled-name='mgpu_event_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_event_create@@MGPU_0.1'>
      <parameter type-id='09760b08'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='2f15b5b9'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_event_destroy' mangled-name='mgpu_event_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_event_destroy@@MGPU_0.1'>
      <parameter type-id='50262b29'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='mgpu_event_record' mangled-name='mgpu_event_record' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_event_record@@MGPU_0.1'>
      <parameter type-id='50262b29'/>
      <parameter type-id='0c27caab'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_stream_wait' mangled-name='mgpu_stream_wait' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_stream_wait@@MGPU_0.1'>
      <parameter type-id='0c27caab'/>
      <parameter type-id='50262b29'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_event_query' mangled-name='mgpu_event_query' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_event_query@@MGPU_0.1'>
      <parameter type-id='50262b29'/>
      <parameter type-id='90421557'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_event_sync' mangled-name='mgpu_event_sync' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_event_sync@@MGPU_0.1'>
      <parameter type-id='50262b29'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_event_elapsed' mangled-name='mgpu_event_elapsed' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_event_elapsed@@MGPU_0.1'>
      <parameter type-id='50262b29'/>
      <parameter type-id='50262b29'/>
      <parameter type-id='7408d286'/>
      <return type-id='9fdf2f3e'/>
    </function-decl>
    <function-decl name='mgpu_version' mangled-name='mgpu_version' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='mgpu_version@@MGPU_0.1'>
      <return type-id='8f92235e'/>
    </function-decl>
    <function-decl name='multi_gpu_init' mangled-name='multi_gpu_init' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='multi_gpu_init@@MGPU_0.1'>
      <parameter type-id='0619310b'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='multi_gpu_cleanup' mangled-name='multi_gpu_cleanup' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='multi_gpu_cleanup@@MGPU_0.1'>
      <parameter type-id='8bfb9d83'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='multi_gpu_count' mangled-name='multi_gpu_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='multi_gpu_count@@MGPU_0.1'>
      <parameter type-id='8bfb9d83'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='multi_gpu_has_nvlink' mangled-name='multi_gpu_has_nvlink' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='multi_gpu_has_nvlink@@MGPU_0.1'>
      <parameter type-id='8bfb9d83'/>
      <return type-id='c894953d'/>
    </function-decl>
    <function-decl name='multi_gpu_p2p_copy' mangled-name='multi_gpu_p2p_copy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='multi_gpu_p2p_copy@@MGPU_0.1'>
      <parameter type-id='8bfb9d83'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='b59d7dce'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='multi_gpu_barrier' mangled-name='multi_gpu_barrier' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='multi_gpu_barrier@@MGPU_0.1'>
      <parameter type-id='8bfb9d83'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='multi_gpu_distribute_work' mangled-name='multi_gpu_distribute_work' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='multi_gpu_distribute_work@@MGPU_0.1'>
      <parameter type-id='8bfb9d83'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='90421557'/>
      <parameter type-id='90421557'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='multi_gpu_ntt_forward' mangled-name='multi_gpu_ntt_forward' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='multi_gpu_ntt_forward@@MGPU_0.1'>
      <parameter type-id='8bfb9d83'/>
      <parameter type-id='892b4acc'/>
      <parameter type-id='892b4acc'/>
      <parameter type-id='90421557'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='multi_gpu_ntt_inverse' mangled-name='multi_gpu_ntt_inverse' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='multi_gpu_ntt_inverse@@MGPU_0.1'>
      <parameter type-id='8bfb9d83'/>
      <parameter type-id='892b4acc'/>
      <parameter type-id='892b4acc'/>
      <parameter type-id='90421557'/>
      <parameter type-id='9c313c2d'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='multi_gpu_memory_info' mangled-name='multi_gpu_memory_info' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='multi_gpu_memory_info@@MGPU_0.1'>
      <parameter type-id='8bfb9d83'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='78c01427'/>
      <parameter type-id='78c01427'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='multi_gpu_set_device' mangled-name='multi_gpu_set_device' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='multi_gpu_set_device@@MGPU_0.1'>
      <parameter type-id='95e97e5e'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='multi_gpu_sync_device' mangled-name='multi_gpu_sync_device' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='multi_gpu_sync_device@@MGPU_0.1'>
      <parameter type-id='8bfb9d83'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='multi_gpu_sync_all' mangled-name='multi_gpu_sync_all' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='multi_gpu_sync_all@@MGPU_0.1'>
      <parameter type-id='8bfb9d83'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='multi_gpu_get_stream' mangled-name='multi_gpu_get_stream' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='multi_gpu_get_stream@@MGPU_0.1'>
      <parameter type-id='8bfb9d83'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='eaa32e2f'/>
    </function-decl>
    <function-type size-in-bits='64' id='f0a0f4b1'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='8f92235e'/>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9c313c2d'/>
      <parameter type-id='8f92235e'/>
      <return type-id='80f4b756'/>
    </function-type>
    <function-type size-in-bits='64' id='c5c76c9c'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='48b5725f'/>
    </function-type>
  </abi-instr>
</abi-corpus>
