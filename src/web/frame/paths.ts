/** The tabs of an eval's page. The leaderboard is the one without a name. */
export type EvalView =
  "" | "items" | "pairs" | "breakdown" | "wrong-labels" | "comparisons" | "optimisations" | "reviews" | "judges";

export type Params = Record<string, string | number | null | undefined>;

function queryOf(params: Params): string {
  const given = Object.entries(params).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return given.length > 0 ? `?${new URLSearchParams(given)}` : "";
}

/** The address of every page. People bookmark these, and the assistant writes them in its answers. */
export const paths = {
  assistant: () => "/",
  conversation: (id: string) => `/conversations/${id}`,
  tasks: () => "/tasks",
  task: (id: string) => `/tasks/${id}`,
  dataset: (taskId: string) => `/tasks/${taskId}/dataset`,
  item: (taskId: string, id: string) => `/tasks/${taskId}/dataset?item=${id}`,
  itemPlan: (taskId: string, id: string) => `/tasks/${taskId}/dataset/plans/${id}`,
  prompts: (taskId: string) => `/tasks/${taskId}/prompts`,
  prompt: (taskId: string, id: string) => `/tasks/${taskId}/prompts/${id}`,
  runConfigs: (taskId: string) => `/tasks/${taskId}/run-configs`,
  runConfig: (taskId: string, id: string) => `/tasks/${taskId}/run-configs/${id}`,
  labels: (taskId: string) => `/tasks/${taskId}/labels`,
  evals: (taskId: string) => `/tasks/${taskId}/evals`,
  eval: (taskId: string, id: string, view: EvalView = "", params: Params = {}) =>
    `/tasks/${taskId}/evals/${id}${view && `/${view}`}${queryOf(params)}`,
  apps: () => "/apps",
  app: (id: string) => `/apps/${id}`,
  myQueues: () => "/review",
  rate: (queueId: string) => `/review/${queueId}`,
  traces: (params: Params = {}) => `/traces${queryOf(params)}`,
  trace: (projectId: string, id: string) => `/traces/${encodeURIComponent(id)}?project=${projectId}`,
  jobs: () => "/jobs",
  job: (id: string) => `/jobs/${id}`,
  settings: (section?: string) => (section ? `/settings/${section}` : "/settings"),
};
