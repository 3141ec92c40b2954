import { CircleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";
import { messageOf } from "../../core/errors.ts";
import { Button } from "../ui/button.tsx";
import { EmptyState } from "../ui/states.tsx";

interface Props {
  /** A change of this, such as going to another page, clears the failure. */
  resetKey?: string;
  children: ReactNode;
}

interface State {
  failure: string | null;
}

export class ErrorBoundary extends Component<Props, State> {
  override state: State = { failure: null };

  static getDerivedStateFromError(error: unknown): State {
    return { failure: messageOf(error) };
  }

  override componentDidUpdate(previous: Props): void {
    if (this.state.failure !== null && previous.resetKey !== this.props.resetKey) this.setState({ failure: null });
  }

  override render(): ReactNode {
    if (this.state.failure === null) return this.props.children;
    return (
      <div role="alert">
        <EmptyState
          icon={CircleAlert}
          title="This page stopped working"
          action={<Button onClick={() => location.reload()}>Reload</Button>}
        >
          <p>Everything that was saved is safe, and jobs carry on.</p>
          <p className="mt-2 font-mono text-xs">{this.state.failure}</p>
        </EmptyState>
      </div>
    );
  }
}
