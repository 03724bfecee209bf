interface Window {
  gradio_config: { root: string };
}
