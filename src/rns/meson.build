library_sources += files(
  'conversion.cpp',
  'keyswitch/basis.cpp',
  'keyswitch/inner_product.cpp',
  'keyswitch/key.cpp',
  'keyswitch/keyswitch.cpp',
  'keyswitch/mod_down.cpp',
  'keyswitch/mod_up.cpp',
  'lift.cpp',
  'limbwise.cpp',
  'split_forward.cpp',
  'tables.cpp',
)
