import "./jitless.ts";
import "./theme.css";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { Workbench } from "./frame/workbench.tsx";
import { guardAgainstDoubleClicks } from "./ui/clicks.ts";

const root = document.getElementById("root");
if (!root) throw new Error("The page has no root element");

guardAgainstDoubleClicks();
createRoot(root).render(
  <StrictMode>
    <Workbench />
  </StrictMode>,
);
