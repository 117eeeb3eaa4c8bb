prefix = get_option('prefix')
foreach name : ['mgpu-config.cmake', 'mgpu-config-version.cmake']
  configure_file(
    input: name + '.in',
    output: name,
    configuration: {
      'version': meson.project_version(),
      'soversion': soversion,
      'includedir_from_libdir': import('fs').relative_to(
        prefix / get_option('includedir'),
        prefix / get_option('libdir'),
      ),
    },
    install_dir: get_option('libdir') / 'cmake' / 'mgpu',
  )
endforeach
