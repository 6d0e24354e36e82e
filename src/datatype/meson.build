layer_sources += files(
)
