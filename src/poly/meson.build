library_sources += files('evaluate.cpp', 'field.cpp', 'vectors.cpp')
