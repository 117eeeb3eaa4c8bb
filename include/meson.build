install_subdir('mgpu', install_dir: get_option('includedir'))
