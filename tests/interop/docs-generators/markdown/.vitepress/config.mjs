const pages = ["getting-started", "authentication", "errors", "agents", "api/bookmarks", "changelog"];

export default {
  title: "Shelfmark",
  base: "/handbook/",
  sitemap: { hostname: "https://shelfmark.example/handbook/" },
  markdown: { lineNumbers: true },
  themeConfig: { sidebar: pages.map((page) => ({ text: page, link: `/${page}` })) },
};
