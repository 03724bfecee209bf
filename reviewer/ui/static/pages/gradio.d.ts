interface GradioConfig {
  root: string;
  components: { id: number; type: string }[];
  dependencies: {
    id: number;
    targets: [number | null, string][];
    trigger_only_on_success: boolean;
    inputs: number[];
    outputs: number[];
  }[];
}

interface Window {
  gradio_config: GradioConfig;
}
