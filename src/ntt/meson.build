library_sources += files(
  'call.cpp',
  'domain.cpp',
  'operand.cpp',
  'plan.cpp',
  'tables.cpp',
  'transforms.cpp',
)
