/** What Streamlit passes to a component's default export. */
interface Component<Data> { data: Data; parentElement: ShadowRoot; setTriggerValue(name: string, value: unknown): void }
