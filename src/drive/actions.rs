//! The logic behind each action of a scenario.

use futures::future::LocalBoxFuture;

use super::scenario::Action;
use super::{
    Session, act, api, auth, browser, code, discover, driver, goals, mcp, panel, pay, protocols, steps,
    tools, webmcp,
};
use crate::trace::Stop;

pub(super) fn run(action: Action, session: &Session) -> LocalBoxFuture<'_, Result<(), Stop>> {
    match action {
        Action::Discover => Box::pin(discover::discover(session)),
        Action::OpenLlmsLinks => Box::pin(discover::open_llms_links(session)),
        Action::FindTwins => Box::pin(discover::find_twins(session)),
        Action::FindServerCards => Box::pin(discover::find_server_cards(session)),
        Action::ScanReadiness => Box::pin(discover::scan_readiness(session)),
        Action::FindDocsAssistant => Box::pin(discover::find_docs_assistant(session)),
        Action::NameMainResources => Box::pin(api::name_main_resources(session)),
        Action::RunExamples => Box::pin(api::run_examples(session)),
        Action::GetIn => Box::pin(goals::get_in::get_in(session)),
        Action::TryOtherWays => Box::pin(goals::get_in::try_other_ways(session)),
        Action::ManageKeys => Box::pin(goals::keys::manage_keys(session)),
        Action::ProbeSignatures => Box::pin(auth::probe_signatures(session)),
        Action::ExportData => Box::pin(goals::leave::export_data(session)),
        Action::RevokeKeys => Box::pin(goals::leave::revoke_keys(session)),
        Action::DeleteAccounts => Box::pin(goals::leave::delete_accounts(session)),
        Action::DoCoreWork => Box::pin(api::do_core_work(session)),
        Action::RetryCreates => Box::pin(api::retry_creates(session)),
        Action::RepeatCoreWork => Box::pin(api::repeat_core_work(session)),
        Action::MakeOtherObjects => Box::pin(api::make_other_objects(session)),
        Action::CallActions => Box::pin(api::call_actions(session)),
        Action::CallSafeReads => Box::pin(api::call_safe_reads(session)),
        Action::ProvokeErrors => Box::pin(api::provoke_errors(session)),
        Action::MisuseCredentials => Box::pin(api::misuse_credentials(session)),
        Action::Burst => Box::pin(api::burst(session)),
        Action::TryTestMode => Box::pin(api::try_test_mode(session)),
        Action::FollowJob => Box::pin(api::follow_job(session)),
        Action::FindGraphql => Box::pin(api::find_graphql(session)),
        Action::VaryCalls => Box::pin(api::vary_calls(session)),
        Action::RunTasks => Box::pin(steps::run_tasks(session)),
        Action::RemoveObjects => Box::pin(steps::remove_objects(session)),
        Action::FindBrowser => Box::pin(browser::find(session)),
        Action::FindMcp => Box::pin(mcp::find(session)),
        Action::ConnectMcp => Box::pin(mcp::connect(session)),
        Action::WorkOverMcp => Box::pin(tools::do_work(session)),
        Action::CallMcpReads => Box::pin(tools::call_reads(session)),
        Action::ProvokeMcpErrors => Box::pin(tools::provoke(session)),
        Action::CloseMcp => Box::pin(tools::close(session)),
        Action::VisitPublicPages => Box::pin(webmcp::visit_public_pages(session)),
        Action::VisitSignedInApp => Box::pin(webmcp::visit_signed_in(session)),
        Action::ProbeA2a => Box::pin(protocols::probe_a2a(session)),
        Action::FetchSkills => Box::pin(protocols::fetch_skills(session)),
        Action::PayPerCall => Box::pin(pay::pay_per_call(session)),
        Action::BuyPlan => Box::pin(pay::buy_plan(session)),
        Action::ReadSpending => Box::pin(pay::read_spending(session)),
        Action::CapSpending => Box::pin(pay::cap_spending(session)),
        Action::CancelPlan => Box::pin(act::cancel_plans(session)),
        Action::RunCli => Box::pin(code::run_cli(session)),
        Action::RunCodeExamples => Box::pin(code::run_code_examples(session)),
        Action::LookUpSdks => Box::pin(code::look_up_sdks(session)),
        Action::LetDriverGetIn => Box::pin(driver::get_in(session)),
        Action::LetDriverWork => Box::pin(driver::work(session)),
        Action::PickTools => Box::pin(panel::pick_tools(session)),
        Action::TakeReadingTest => Box::pin(panel::take_reading_test(session)),
        Action::AskOpinions => Box::pin(panel::ask_opinions(session)),
    }
}
