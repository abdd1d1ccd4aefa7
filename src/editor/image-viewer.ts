import * as vscode from 'vscode';
import { imageId } from '../protocol/images';
import type { PanelState } from '../protocol/panel';

function imagesIn({ transcript, workTranscript, attempt, issueImages = {} }: Partial<PanelState>): string[] {
  const items = [...(transcript?.items ?? []), ...(workTranscript?.items ?? [])];
  return [
    ...items.flatMap((item) => ('images' in item ? item.images : [])),
    ...(attempt?.checks.flatMap(({ screenshot }) => screenshot ?? []) ?? []),
    ...Object.values(issueImages),
  ];
}

/** Opens one of the panel's images in a tab of its own. */
export async function showImage(id: string, state: Partial<PanelState>): Promise<void> {
  const images = imagesIn(state);
  const source = images[(await Promise.all(images.map(imageId))).indexOf(id)];
  if (!source) return;
  const { webview } = vscode.window.createWebviewPanel('throughline.image', 'Image', vscode.ViewColumn.Active);
  // The editor's own styles would shrink it to the height of the tab.
  webview.html = `<!doctype html>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<img src="${encodeURI(source)}" alt="The image at full size" style="margin: 20px 0; max-height: none">`;
}
