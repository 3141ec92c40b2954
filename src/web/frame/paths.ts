/** The address of every page. People bookmark these, and the assistant writes them in its answers. */
export const paths = {
  assistant: () => "/",
  conversation: (id: string) => `/conversations/${id}`,
  tasks: () => "/tasks",
  task: (id: string) => `/tasks/${id}`,
  dataset: (taskId: string) => `/tasks/${taskId}/dataset`,
  item: (taskId: string, id: string) => `/tasks/${taskId}/dataset?item=${id}`,
  prompts: (taskId: string) => `/tasks/${taskId}/prompts`,
  prompt: (taskId: string, id: string) => `/tasks/${taskId}/prompts/${id}`,
  runConfigs: (taskId: string) => `/tasks/${taskId}/run-configs`,
  runConfig: (taskId: string, id: string) => `/tasks/${taskId}/run-configs/${id}`,
  evals: (taskId: string) => `/tasks/${taskId}/evals`,
  eval: (taskId: string, id: string) => `/tasks/${taskId}/evals/${id}`,
  jobs: () => "/jobs",
  job: (id: string) => `/jobs/${id}`,
  settings: (section?: string) => (section ? `/settings/${section}` : "/settings"),
};
