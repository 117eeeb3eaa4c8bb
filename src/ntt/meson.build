library_sources += files(
  'batches.cpp',
  'distributed/crossing.cpp',
  'distributed/layout.cpp',
  'distributed/plan.cpp',
  'distributed/transform.cpp',
  'distributed/twists.cpp',
  'matrix.cpp',
  'operand.cpp',
  'plan.cpp',
  'steps.cpp',
  'tables.cpp',
  'transforms.cpp',
)
