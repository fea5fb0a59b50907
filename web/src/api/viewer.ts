import { createContext, use } from "react";

/** Who is signed in. Roles only decide what to show: the gateway checks every request itself. */
export interface Viewer {
  subject: string;
  mayRead: boolean;
  mayWrite: boolean;
  isAdmin: boolean;
}

export function viewerOf({ subject, roles }: { subject: string; roles: string[] }): Viewer {
  const isAdmin = roles.includes("ADMIN");
  return { subject, mayRead: roles.length > 0, mayWrite: isAdmin || roles.includes("WRITE"), isAdmin };
}

export const ViewerContext = createContext(viewerOf({ subject: "", roles: [] }));

export const useViewer = () => use(ViewerContext);
