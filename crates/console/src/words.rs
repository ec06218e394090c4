//! The few words that the shell says by itself.

use crate::Language;

pub(crate) struct Words {
    pub tag: &'static str,
    pub skip: &'static str,
    pub copy: &'static str,
    pub copied: &'static str,
    pub cancel: &'static str,
    pub dismiss: &'static str,
    pub failed: &'static str,
    pub offline: &'static str,
    pub locked: &'static str,
    pub how_to_enter: &'static str,
    pub retry: &'static str,
}

impl Words {
    pub fn of(language: Language) -> &'static Self {
        match language {
            Language::English => &Self {
                tag: "en",
                skip: "Skip to the content",
                copy: "Copy",
                copied: "Copied",
                cancel: "Cancel",
                dismiss: "Dismiss",
                failed: "This page cannot be shown",
                offline: "The server has stopped, so this page is out of date. Start it again and open its new address.",
                locked: "This console is locked",
                how_to_enter: "Open the address that the server printed when it started, or run:",
                retry: "Try again",
            },
            Language::Chinese => &Self {
                tag: "zh-Hans",
                skip: "跳到正文",
                copy: "复制",
                copied: "已复制",
                cancel: "取消",
                dismiss: "关闭",
                failed: "无法显示此页面",
                offline: "服务已停止，此页面不再更新。请重新启动服务并打开新的地址。",
                locked: "控制台已锁定",
                how_to_enter: "请打开服务启动时输出的地址，或运行：",
                retry: "重试",
            },
        }
    }
}
